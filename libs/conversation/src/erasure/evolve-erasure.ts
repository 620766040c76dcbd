import type { Recorded } from '../events.js';
import { fromRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import type { MessageEntry, Turn } from '../state/transcript.js';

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
  if (data.cause === 'retention') {
    head.expiredAt = event.recordedAt;
    head.unexpiredFrom = (data.turns.at(-1)?.[1] ?? 0) + 1;
    if (data.receiptsThrough) head.expiredReceipts = data.receiptsThrough;
  }
}

export function onContentMasked(state: ConversationState, event: Recorded<'ContentMasked'>): void {
  const { head, transcript } = state;
  const { of, turn: number, tokens, historyRevision } = event.data;
  state.erasures.redirect(of, event.revision);
  if (tokens === undefined) return;
  if (number === undefined) {
    head.pins = head.pins.map((pin) => (pin.pinId === of ? { ...pin, tokens } : pin));
    return;
  }
  const turn = transcript.get(number);
  if (!turn) return;
  const { messages, places } = workingCopyOf(turn, historyRevision);
  const place = places.get(of);
  let change = 0;
  if (place !== undefined) {
    const entry = messages[place]!;
    messages[place] = { ...entry, tokens };
    if (!entry.erased) change = tokens - entry.tokens;
  }
  transcript.table.set(
    number,
    { ...turn, messages, tokens: turn.tokens + change, historyRevision },
    event.revision,
  );
}

/** A turn's messages, copied for one erasure to change. */
interface WorkingCopy {
  readonly historyRevision: number;
  readonly messages: MessageEntry[];
  /** Each message's index, by its revision. */
  readonly places: ReadonlyMap<number, number>;
}

const workingCopies = new WeakMap<Turn['messages'], WorkingCopy>();

/**
 * An erasure may mask thousands of messages in one turn, so it copies the turn's list once and then changes that
 * copy in place. Its events are applied in one step, so no reader sees the list change.
 */
function workingCopyOf(turn: Turn, historyRevision: number): WorkingCopy {
  const known = workingCopies.get(turn.messages);
  if (known?.historyRevision === historyRevision) return known;
  const messages = [...turn.messages];
  const places = new Map(messages.map(({ revision }, place) => [revision, place]));
  const copy = { historyRevision, messages, places };
  workingCopies.set(messages, copy);
  return copy;
}
