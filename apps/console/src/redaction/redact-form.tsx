import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { CommandForm } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { clearSearches } from './clear-searches.js';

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
  if (command.isSuccess) {
    return (
      <form method="dialog" className="stack">
        <p role="status">{outcomeOf(command.data)}</p>
        <div className="actions">
          <button autoFocus>Close</button>
        </div>
      </form>
    );
  }
  return (
    <CommandForm command={command} verb="Redact for good" isDestructive onDone={() => {}}>
      <p className="muted">This cannot be undone. {children}</p>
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
        <input name="reason" required autoComplete="off" />
      </label>
    </CommandForm>
  );
}

/** Sends the form's text to be redacted, and then takes it out of the search fields and the address. */
export async function redactText<Result>(
  form: FormData,
  send: (request: { text: string; loose: boolean; reason: string }) => Promise<Result>,
): Promise<Result> {
  const text = fieldOf(form, 'text').trim();
  const result = await send({ text, loose: form.has('loose'), reason: fieldOf(form, 'reason') });
  clearSearches();
  return result;
}
