import type { UseMutationResult } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import { redactionMark } from '#contracts';
import { CommandForm } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';

interface RedactFormProps<Result> {
  readonly command: UseMutationResult<Result, Error, FormData>;
  readonly asksForText: boolean;
  readonly outcomeOf: (result: Result) => string;
  /** How far the redaction reaches. */
  readonly children: ReactNode;
}

/** Asks what to erase and why. The outcome then replaces the fields, so that they no longer hold the text. */
export function RedactForm<Result>(props: RedactFormProps<Result>): ReactNode {
  const { command, asksForText, outcomeOf, children } = props;
  const hintId = useId();
  if (command.isSuccess) {
    return (
      <form method="dialog" className="stack">
        <p className="redaction" role="status">
          {outcomeOf(command.data)}
        </p>
        <div className="actions">
          <button autoFocus>Close</button>
        </div>
      </form>
    );
  }
  return (
    <CommandForm command={command} verb="Redact for good" isDestructive onDone={() => {}}>
      <p className="redaction muted">This cannot be undone. {children}</p>
      {asksForText && (
        <>
          <label>
            Text to erase
            <input name="text" required autoComplete="off" dir="auto" />
          </label>
          <label className="inline">
            <input name="loose" type="checkbox" />
            Ignore case, Unicode form, spaces and dashes
          </label>
        </>
      )}
      <label>
        Reason, for the audit trail
        <input name="reason" required autoComplete="off" aria-describedby={hintId} />
      </label>
      <p id={hintId} className="caption">
        The reason stays in the log, so do not describe the secret.{' '}
        {asksForText ? 'If it quotes the text, that' : 'Each word that it shares with the turn'} is stored as{' '}
        {redactionMark}.
      </p>
    </CommandForm>
  );
}

export function textToErase(form: FormData): { text: string; loose: boolean } {
  return { text: fieldOf(form, 'text').trim(), loose: form.has('loose') };
}
