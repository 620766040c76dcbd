import type { Recorded } from '../events.js';
import { fromRuns, lastOf } from '../runs.js';
import type { ConversationState } from '../state/state.js';

export function onContentErased(state: ConversationState, event: Recorded<'ContentErased'>): void {
  const { head, transcript, erasures } = state;
  const { revision, data } = event;
  for (const erased of fromRuns(data.revisions)) erasures.erase(erased, revision);
  for (const erased of fromRuns(data.receiptRevisions)) state.inputErasures.erase(erased, revision);
  for (const [first, last] of data.turns) {
    for (const turn of transcript.numbered(first, last)) {
      const messages = turn.messages.map((message) => ({ ...message, erased: true as const }));
      transcript.revise(turn.turn, messages, { revision, historyRevision: data.historyRevision });
    }
  }
  // A redaction of text erases no turn, and the pins that it touches come back as masked copies.
  if (data.turns.length > 0)
    head.pins = head.pins.filter((pin) => erasures.holderOf(pin.pinId) !== undefined);
  head.erasedRevision = revision;
  if (data.cause === 'redaction') head.redactedRevision = revision;
  if (data.cause === 'retention') {
    head.expiredAt = event.recordedAt;
    head.unexpiredFrom = lastOf(data.turns) + 1;
    if (data.receiptsThrough) head.expiredReceipts = data.receiptsThrough;
  }
}

export function onContentMasked(state: ConversationState, event: Recorded<'ContentMasked'>): void {
  const { head, transcript } = state;
  const { revision, data } = event;
  const { of, turn, tokens, historyRevision } = data;
  state.erasures.redirect(of, revision);
  if (tokens === undefined) return;
  if (turn === undefined) head.pins = head.pins.map((pin) => (pin.pinId === of ? { ...pin, tokens } : pin));
  else transcript.mask(turn, { of, tokens }, { revision, historyRevision });
}
