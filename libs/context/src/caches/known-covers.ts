import type { PromptSource } from '../request.js';
import type { SummaryAllowance } from './known-sizes.js';

/** A prompt asks for about eight. */
const mostKept = 32;

/** The summaries that stand for a cover in some room, and how they share it. */
export type SharedRoom = Pick<SummaryAllowance, 'summaries' | 'summaryTokens' | 'newer'>;

/** What planning made of covers, until their conversation's summaries, repairs or earlier turns change. No text. */
export class KnownCovers {
  readonly byState = new WeakMap<PromptSource, { changedAt: number; rooms: Map<string, SharedRoom> }>();

  /** `key` names the cover and all else that `make` depends on. */
  get(source: PromptSource, key: string, make: () => SharedRoom): SharedRoom {
    const { head, summaries, repairs } = source;
    const changedAt = Math.max(head.amendedRevision, summaries.table.changedAt, repairs.changedAt);
    let known = this.byState.get(source);
    if (known?.changedAt !== changedAt || known.rooms.size > mostKept)
      this.byState.set(source, (known = { changedAt, rooms: new Map() }));
    if (!known.rooms.has(key)) known.rooms.set(key, make());
    return known.rooms.get(key)!;
  }
}
