import { type Borrowed, memoryIdOf } from '#context';
import { type CharRange, familyOf, isCurrentText, originOf, type StatementRef } from '#conversation';
import { locate } from '#recall';
import type { Conversation } from '../../core/index.js';
import type { NamedStatement } from './named-statements.js';
import { quoted, type Statement } from './statement.js';

/** One time that a memory was said or asserted, in a text that still stands. */
export interface Mention extends NamedStatement {
  readonly streamId: number;
  readonly tag: string;
  readonly family: string;
  /** Absent for an assertion. */
  readonly messageId?: number;
  readonly sentAt: number;
  /** When it became a memory, or a little later. An imported message was sent long before that. */
  readonly recordedAt: number;
  /** Numbers that order mentions. Of those sent at one time, a fork's copy goes before its original, and an assertion last. */
  readonly place: readonly number[];
  /** What a decision about it names. */
  readonly ref: StatementRef;
}

/** The mentions in one stream: what code found, joined with what a caller or a model named. */
export async function mentionsOf(
  conversation: Conversation,
  found: readonly Statement[],
  named: readonly NamedStatement[],
): Promise<Mention[]> {
  const { state, streams } = conversation;
  const byEvent = new Map<number, NamedStatement[]>();
  for (const statement of [...found, ...named]) {
    if (!isCurrentText(state, statement)) continue;
    byEvent.set(
      statement.revision,
      await withStatement(conversation, byEvent.get(statement.revision) ?? [], statement),
    );
  }
  const stream = { streamId: streams.events.id, tag: state.head.tag, family: familyOf(state) };
  return [...byEvent.values()].flat().map((statement) => {
    const { revision, start, end, textLength, decision } = statement;
    const entry = state.head.isUserLog ? undefined : locate(state.transcript, statement)?.entry;
    const sentAt = entry?.sentAt ?? decision?.recordedAt ?? 0;
    const origin = originOf(state, revision);
    const kind = entry ? Number(origin.tag === stream.tag) : 2;
    return {
      ...statement,
      ...stream,
      messageId: entry?.messageId,
      sentAt,
      place: [sentAt, kind, stream.streamId, entry?.messageId ?? revision, start],
      recordedAt: decision?.recordedAt ?? state.transcript.get(statement.turn)?.recordedAt ?? 0,
      ref: { ...origin, start, end, textLength },
    };
  });
}

/** Keeps the statements of one message from overlapping. A model's note never changes what code found. */
async function withStatement(
  { contents }: Conversation,
  earlier: readonly NamedStatement[],
  added: NamedStatement,
): Promise<NamedStatement[]> {
  const overlapping = earlier.filter((each) => overlap(each, added));
  const others = earlier.filter((each) => !overlap(each, added));
  const [first] = overlapping;
  if (!first) return [...others, added];
  // A paraphrase of several statements would repeat one of them after it is forgotten.
  if (!added.decision)
    return overlapping.length > 1 ? [...earlier] : [...others, { ...first, note: added.note }];

  const all = [...overlapping, added];
  const range = {
    start: Math.min(...all.map(({ start }) => start)),
    end: Math.max(...all.map(({ end }) => end)),
  };
  const isInFirst = range.start === first.start && range.end === first.end;
  const message = isInFirst ? undefined : (await contents.readOne(added.revision))?.asMessage.message;
  const supersedes = all.flatMap(({ decision }) => decision?.supersedes ?? []);
  const joined = message ? quoted(added, message, range) : first;
  const worth = Math.max(joined.worth, added.worth);
  return [...others, { ...joined, worth, decision: { ...added.decision, supersedes } }];
}

function overlap(a: CharRange, b: CharRange): boolean {
  return a.start < b.end && b.start < a.end;
}

export function comparePlaces(a: readonly number[], b: readonly number[]): number {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return a[at]! - b[at]!;
  return 0;
}

export function byMention(a: Mention, b: Mention): number {
  return comparePlaces(a.place, b.place);
}

export function isSameMention(a: Mention, b: Mention): boolean {
  const isSameText = a.holder === b.holder && a.start === b.start && a.end === b.end;
  const corrections = ({ decision }: Mention): number | undefined =>
    decision && (decision.supersedes?.length ?? 0);
  return isSameText && a.note?.at[0] === b.note?.at[0] && corrections(a) === corrections(b);
}

/** The mention as a line of a prompt. */
export function lineOf(mention: Mention, { withParaphrase = true } = {}): Borrowed {
  const { streamId, tag, turn, revision, holder, start, end, tokens, note } = mention;
  const line = {
    isMemory: true,
    streamId,
    tag,
    turn,
    revision,
    holder,
    ranges: [[start, end]] as const,
    tokens,
  };
  if (!withParaphrase || note?.paraphrase === undefined) return line;
  return { ...line, paraphrase: note.at, tokens: tokens + note.tokens };
}

export function idOf(mention: Mention): string {
  return memoryIdOf(lineOf(mention));
}
