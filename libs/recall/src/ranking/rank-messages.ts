import { indexOfMessage, type MessageEntry, type Transcript } from '#conversation';
import type { Match } from './match.js';

export interface RankedMessage {
  readonly turn: number;
  readonly entry: MessageEntry;
}

const shareByDistance = [1, 0.35, 0.2];
const sittingShare = 0.4;
const sittingReach = 12;
const sittingGapMs = 30 * 60_000;
const maxSeeds = 96;

function* walk(transcript: Transcript, from: RankedMessage, step: 1 | -1): Generator<RankedMessage> {
  const turns = step > 0 ? transcript.readable(from.turn) : transcript.readableBackFrom(from.turn);
  for (const { turn, messages } of turns) {
    if (turn < 1) return;
    const edge = step > 0 ? 0 : messages.length - 1;
    let index = turn === from.turn ? indexOfMessage(from.entry.messageId, messages) + step : edge;
    for (; messages[index]; index += step) yield { turn, entry: messages[index]! };
  }
}

/** The messages in and around the matches, by their worth for their tokens. */
export function rankMessages(matches: readonly Match<unknown>[], transcript: Transcript): RankedMessage[] {
  const scored = new Map<number, RankedMessage & { near: number; sitting: number }>();
  const lend = (message: RankedMessage, distance: number, score: number): void => {
    const known = scored.get(message.entry.revision) ?? { ...message, near: 0, sitting: 0 };
    known.near += score * (shareByDistance[distance] ?? 0);
    known.sitting = Math.max(known.sitting, score);
    scored.set(message.entry.revision, known);
  };
  for (const { turn, revision, score } of matches.slice(0, maxSeeds)) {
    const entry = transcript.get(turn)?.messages.find((message) => message.revision === revision);
    if (!entry) continue;
    lend({ turn, entry }, 0, score);
    for (const step of [1, -1] as const) {
      let [distance, time] = [0, entry.sentAt];
      for (const other of walk(transcript, { turn, entry }, step)) {
        if (++distance > sittingReach || Math.abs(other.entry.sentAt - time) > sittingGapMs) break;
        time = other.entry.sentAt;
        if (!other.entry.erased && !other.entry.mayQuote) lend(other, distance, score);
      }
    }
  }
  return [...scored.values()]
    .map(({ turn, entry, near, sitting }) => {
      return { turn, entry, worth: (near + sittingShare * sitting) / Math.sqrt(entry.tokens + 30) };
    })
    .sort((a, b) => b.worth - a.worth || b.entry.messageId - a.entry.messageId);
}
