import { invalidField, TurnlogError } from '#contracts';
import { countTokens } from '#messages';
import type { Proposed, Recorded } from '../events.js';
import { findById } from '../ids.js';
import type { Pin } from '../state/records.js';
import { addRemark, type ConversationState } from '../state/state.js';

const maxPins = 1000;

export function addPin(
  state: ConversationState,
  { text, sourceTurn, expectedRevision }: { text: string; sourceTurn?: number; expectedRevision?: number },
): Proposed[] {
  if (expectedRevision !== undefined) expectSeen(state, expectedRevision);
  if (sourceTurn !== undefined && !state.transcript.hasReadable(sourceTurn, sourceTurn)) {
    throw invalidField(
      'sourceTurn',
      `there is no turn ${sourceTurn}. Name one that stands, or leave it out.`,
    );
  }
  if (state.head.pins.length >= maxPins) {
    throw new TurnlogError('too_large', `A conversation holds at most ${maxPins} pins. Remove one first.`);
  }
  return [
    { type: 'PinAdded', data: { tokens: countTokens(text), sourceTurn }, content: JSON.stringify({ text }) },
  ];
}

/** New turns and summaries do not count, or nobody could pin in a busy conversation. */
function expectSeen({ head }: ConversationState, revision: number): void {
  const changedAt = Math.max(head.amendedRevision, head.pins.at(-1)?.pinId ?? 0);
  if (changedAt <= revision && revision <= head.revision) return;
  throw new TurnlogError(
    'revision_conflict',
    `The pins or the earlier history have changed since revision ${revision}. Read them again, then retry.`,
    { path: 'expectedRevision' },
  );
}

export function removePin(state: ConversationState, id: string): Proposed[] {
  const { pinId } = findById(state, { kind: 'pin', id }, (revision) =>
    state.head.pins.find((pin) => pin.pinId === revision),
  );
  return [{ type: 'PinRemoved', data: { pinId } }];
}

export function pinOf({ revision, recordedAt, data }: Recorded<'PinAdded'>): Pin {
  const { copyOf: _copyOf, ...pin } = data;
  return { pinId: revision, ...pin, createdAt: recordedAt };
}

export function onPinAdded(state: ConversationState, event: Recorded<'PinAdded'>): void {
  const turn = event.data.sourceTurn;
  state.head.pins = [...state.head.pins, pinOf(event)];
  if (turn !== undefined) addRemark(state, { firstTurn: turn, lastTurn: turn }, event.revision);
}

export function onPinRemoved({ head }: ConversationState, event: Recorded<'PinRemoved'>): void {
  head.pins = head.pins.filter((pin) => pin.pinId !== event.data.pinId);
}
