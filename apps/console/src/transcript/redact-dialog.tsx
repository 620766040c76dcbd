import type { ReactNode } from 'react';
import { useChange } from '../conversation/chat.js';
import { ChangeForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { count } from '../ui/format.js';

/** Erases one turn or, without one, a text wherever it occurs. */
export function RedactDialog({
  turn,
  onClose,
}: {
  turn: number | undefined;
  onClose: () => void;
}): ReactNode {
  const redact = useChange((api, form: FormData) =>
    api.redact({
      reason: fieldOf(form, 'reason'),
      ...(turn === undefined ? { text: fieldOf(form, 'text').trim() } : { turns: [turn] }),
    }),
  );
  return (
    <Dialog title={turn === undefined ? 'Redact a text' : `Redact turn ${turn}`} onClose={onClose}>
      {redact.data ? (
        <form method="dialog" className="stack">
          <p role="status">
            Redacted in {count(redact.data.redactedTurns.length, 'turn')}.{' '}
            {count(redact.data.invalidated.length, 'summary', 'summaries')} will be rebuilt.
          </p>
          <div className="actions">
            <button autoFocus>Close</button>
          </div>
        </form>
      ) : (
        <ChangeForm change={redact} verb="Redact for good" isDestructive onDone={() => {}}>
          <p className="muted">
            This cannot be undone. The text leaves every revision, summary, search index and recorded prompt.
          </p>
          {turn === undefined && (
            <label>
              Text to erase, exactly as written
              <input name="text" required autoComplete="off" />
            </label>
          )}
          <label>
            Reason, for the audit trail
            <input name="reason" required autoComplete="off" />
          </label>
        </ChangeForm>
      )}
    </Dialog>
  );
}
