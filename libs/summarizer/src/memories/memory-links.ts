import type { NotedMemory } from '#conversation';
import type { MemorySubject } from './find-memories.js';

export interface Linkable {
  readonly subject: MemorySubject;
  /** The `name` on its message. One person's statement does not correct another's. */
  readonly speaker?: string;
  readonly noted?: Pick<NotedMemory, 'attribute' | 'replaces'>;
}

export interface Links<Memory> {
  /** The later memory that corrects it. */
  readonly supersededBy?: Memory;
  /** Only a model says so, which may add to a prompt and not take from it. */
  readonly isByModel?: true;
  /** Later memories that correct it or may do so. It is never shown without them. */
  readonly updates: readonly Memory[];
}

/** Says which later memories of one user correct an earlier one. */
export class MemoryLinks<Memory extends Linkable> {
  constructor(readonly oldestFirst: readonly Memory[]) {}

  of(_memory: Memory): Links<Memory> {
    return { updates: [] };
  }
}
