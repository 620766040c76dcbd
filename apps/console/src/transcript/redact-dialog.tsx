import type { ReactNode } from 'react';
import { describeErased, type ResponseOf } from '#contracts';
import { useCommand } from '../api/chat.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { count } from '../ui/format.js';

function outcomeOf(
  { erased, redactedTurns, invalidated }: ResponseOf<'redact'>,
  turn: number | undefined,
): string {
  const what = describeErased(erased);
  if (what === undefined)
    return `Nothing was erased: ${turn === undefined ? 'the text was not found' : 'the turn holds no text'}.`;
  const sentences = [
    `Erased ${what}.`,
    redactedTurns.length > 0 && `Redacted in ${count(redactedTurns.length, 'turn')}.`,
    invalidated.length > 0 && `${count(invalidated.length, 'summary', 'summaries')} will be rebuilt.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** Erases one turn or, without one, a text wherever it occurs. */
export function RedactDialog({ turn, onClose }: { turn?: number; onClose: () => void }): ReactNode {
  const redact = useCommand((api, form: FormData) =>
    api.redact({
      reason: fieldOf(form, 'reason'),
      ...(turn === undefined
        ? { text: fieldOf(form, 'text').trim(), loose: form.has('loose') }
        : { turns: [turn] }),
    }),
  );
  return (
    <Dialog title={turn === undefined ? 'Redact a text' : `Redact turn ${turn}`} onClose={onClose}>
      {redact.data ? (
        <form method="dialog" className="stack">
          <p role="status">{outcomeOf(redact.data, turn)}</p>
          <div className="actions">
            <button autoFocus>Close</button>
          </div>
        </form>
      ) : (
        <CommandForm command={redact} verb="Redact for good" isDestructive onDone={() => {}}>
          <p className="muted">
            This cannot be undone. The text leaves every revision, summary, search index and recorded prompt.
          </p>
          {turn === undefined && (
            <>
              <label>
                Text to erase
                <input name="text" required autoComplete="off" />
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
      )}
    </Dialog>
  );
}
