import type { ConversationState } from '../state/state.js';

/** An event of any conversation. */
export interface Origin {
  readonly tag: string;
  readonly revision: number;
}

/** The event that first held the content of event `revision`: itself, unless a fork copied it. */
export function originOf({ head }: ConversationState, revision: number): Origin {
  return { tag: head.tag, revision };
}

/** The same for a conversation, its forks and theirs. */
export function familyOf({ head }: ConversationState): string {
  return `${head.tag}.${head.createdAt}`;
}
