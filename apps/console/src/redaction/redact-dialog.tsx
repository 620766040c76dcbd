import type { ReactNode } from 'react';
import { describeErased, type ResponseOf } from '#contracts';
import { conversationKey, useCommand } from '../api/chat.js';
import { queryClient } from '../api/session.js';
import { Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { count } from '../ui/format.js';
import { clearSearches } from './clear-searches.js';
import { RedactForm, textToErase } from './redact-form.js';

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
  const redact = useCommand(async (api, form: FormData) => {
    const target = turn === undefined ? textToErase(form) : { turns: [turn] };
    const result = await api.redact({ ...target, reason: fieldOf(form, 'reason') }, { timeoutMs: Infinity });
    clearSearches();
    // `ErasureWatch` must see this redaction now, or it would clear the operator's next search.
    await queryClient.invalidateQueries({ queryKey: conversationKey(api.conversationId) });
    return result;
  });
  return (
    <Dialog title={turn === undefined ? 'Redact a text' : `Redact turn ${turn}`} onClose={onClose}>
      <RedactForm
        command={redact}
        asksForText={turn === undefined}
        outcomeOf={(result) => outcomeOf(result, turn)}
      >
        The text leaves every revision, summary, memory, search index and recorded prompt. It also reaches
        forks: every copy of these messages is redacted, in this conversation’s forks and in the one that it
        was forked from.
      </RedactForm>
    </Dialog>
  );
}
