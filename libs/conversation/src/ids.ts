import { TurnlogError } from '#contracts';
import type { Span } from './events.js';
import type { TurnRange } from './runs.js';

const prefixes = { message: 'msg', pin: 'pin', summary: 'sum', repair: 'rep', receipt: 'rcp' } as const;

export type IdKind = keyof typeof prefixes;

/** All of a conversation's state that its ids depend on. */
export interface Tagged {
  readonly head: { readonly tag: string };
}

/** The id that callers see for the thing that the event at `revision` made. */
export function publicId(state: Tagged, kind: IdKind, revision: number): string {
  return `${prefixes[kind]}_${state.head.tag}_${revision}`;
}

/** Undefined for an id of another kind or another conversation. */
export function revisionOfId(state: Tagged, kind: IdKind, id: string): number | undefined {
  const revision = Number(id.slice(id.lastIndexOf('_') + 1));
  const isOurs = Number.isSafeInteger(revision) && revision > 0 && publicId(state, kind, revision) === id;
  return isOurs ? revision : undefined;
}

/** What a summary stands for, in words for a caller. */
export function describeRange(
  state: Tagged,
  { firstTurn, lastTurn, span }: TurnRange & { span?: Span },
): string {
  if (!span) return `turns ${firstTurn} to ${lastTurn}`;
  const [first, last] = [span.firstMessage, span.lastMessage].map((id) => publicId(state, 'message', id));
  return `messages ${first} to ${last} of turn ${firstTurn}`;
}

export function unknownId(kind: IdKind, path = `${kind}Id`): TurnlogError {
  return new TurnlogError('not_found', `${path}: this conversation has no such ${kind}.`, { path });
}

/** Looks a public id up, or throws `not_found`. */
export function findById<Found>(
  state: Tagged,
  { kind, id, path }: { kind: IdKind; id: string; path?: string },
  find: (revision: number) => Found | undefined,
): Found {
  const revision = revisionOfId(state, kind, id);
  const found = revision === undefined ? undefined : find(revision);
  if (found === undefined) throw unknownId(kind, path);
  return found;
}
