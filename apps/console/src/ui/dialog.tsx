import type { UseMutationResult } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { submitting } from './form.js';
import { Failure } from './states.js';

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** The browser's own modal, which traps the focus, closes on Escape and hands the focus back. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <div className="stack">
        <h2 id={titleId}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface CommandFormProps<Result> {
  readonly command: UseMutationResult<Result, Error, FormData>;
  readonly verb: string;
  readonly isDestructive?: boolean;
  /** Default: the dialog closes. */
  readonly onDone?: (result: Result) => void;
  readonly children: ReactNode;
}

/** The form in a dialog that sends one command. */
export function CommandForm<Result>(props: CommandFormProps<Result>): ReactNode {
  const { command, verb, isDestructive, onDone, children } = props;
  const send = submitting((fields, form) =>
    command.mutate(fields, { onSuccess: onDone ?? (() => form.closest('dialog')?.close()) }),
  );
  return (
    <form className="stack" onSubmit={send}>
      {children}
      {command.error && <Failure error={command.error} />}
      <div className="actions">
        <button type="button" onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}>
          Cancel
        </button>
        <button className={isDestructive ? 'danger' : 'primary'} disabled={command.isPending}>
          {verb}
        </button>
      </div>
    </form>
  );
}
