import type { Ancestor, Origin } from '../events.js';
import type { ConversationState } from '../state/state.js';

/** The event that first held the content of event `revision`: itself, unless a fork copied it. */
export function originOf({ head, origins }: ConversationState, revision: number): Origin {
  return origins.get(revision) ?? { tag: head.tag, revision };
}

/** The same for a conversation, its forks and theirs. */
export function familyOf({ head }: ConversationState): string {
  return head.fork?.family ?? `${head.tag}.${head.createdAt}`;
}

/** The ancestors of a fork that shares the source's turn numbers and revisions up to these. */
export function ancestorsOfFork({ head }: ConversationState, shared: Omit<Ancestor, 'tag'>): Ancestor[] {
  const ancestors: Ancestor[] = [];
  for (const { tag, turn, revision } of head.fork?.ancestors ?? []) {
    const cut = { tag, turn: Math.min(turn, shared.turn), revision: Math.min(revision, shared.revision) };
    const previous = ancestors.at(-1);
    if (!previous || cut.turn > previous.turn || cut.revision > previous.revision) ancestors.push(cut);
  }
  return [...ancestors, { tag: head.tag, ...shared }];
}

/**
 * The last turn number that means the same turn in two conversations of one family. A fork keeps the numbers of its
 * turns and no conversation uses a number twice, so a turn is known by its number and the conversation that began it.
 */
export function lastSharedTurn(a: ConversationState, b: ConversationState): number {
  const theirs = new Map(lineOf(b).map(({ tag, turn }) => [tag, turn]));
  return lineOf(a).reduce((last, { tag, turn }) => Math.max(last, Math.min(turn, theirs.get(tag) ?? 0)), 0);
}

function lineOf({ head }: ConversationState): Pick<Ancestor, 'tag' | 'turn'>[] {
  return [...(head.fork?.ancestors ?? []), { tag: head.tag, turn: Infinity }];
}

/** A fork's own id for what an ancestor calls `id`. Undefined for any other id. */
export function ownIdOf({ head }: ConversationState, id: string): string | undefined {
  const [prefix, tag, revision] = id.split('_');
  const isShared = head.fork?.ancestors.some(
    (shared) => shared.tag === tag && Number(revision) <= shared.revision,
  );
  return isShared ? `${prefix}_${head.tag}_${revision}` : undefined;
}
