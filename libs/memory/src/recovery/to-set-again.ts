import { type ConversationState, eraseAgain, evolve, publicId, type Recorded } from '#conversation';

const fields = ['userId', 'instructions', 'metadata'] as const;

/** What a conversation goes on without, so that its owner must supply it again. */
export interface ToSetAgain {
  readonly fields: readonly (typeof fields)[number][];
  readonly pinIds: readonly string[];
}

export const nothingToSetAgain: ToSetAgain = { fields: [], pinIds: [] };

/** Tries the erasure of the unreadable events on `state`, which it changes, and returns what that takes away. */
export function toSetAgain(state: ConversationState, unreadable: readonly Recorded[]): ToSetAgain {
  const before = inForce(state);
  for (const event of eraseAgain(state, unreadable, [])) {
    const { revision, updatedAt } = state.head;
    evolve(state, { ...event, revision: revision + 1, recordedAt: updatedAt, actor: '' });
  }
  const after = inForce(state);
  return {
    fields: fields.filter((field) => before[field] && !after[field]),
    pinIds: [...before.pins].filter((pin) => !after.pins.has(pin)).map((pin) => publicId(state, 'pin', pin)),
  };
}

function inForce({
  head,
  transcript,
  erasures,
}: ConversationState): Record<(typeof fields)[number], boolean> & { pins: Set<number> } {
  const hasText = (revision: number | undefined): boolean =>
    revision !== undefined && erasures.holderOf(revision) !== undefined;
  return {
    userId: hasText(head.userRevision),
    instructions: transcript.instructions.some(({ revision }) => hasText(revision)),
    metadata: hasText(head.metadataRevision),
    pins: new Set(head.pins.map(({ pinId }) => pinId).filter(hasText)),
  };
}
