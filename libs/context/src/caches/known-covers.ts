import type { Summary, SummaryVersion, TurnRange } from '#conversation';
import type { PromptSource } from '../request.js';
import type { SummaryAllowance } from './known-sizes.js';

/** Of rooms, and of covers. A prompt asks for about eight of each. */
const mostKept = 32;

/** The summaries that stand for a cover in some room, and how they share it. */
export type SharedRoom = Pick<SummaryAllowance, 'summaries' | 'summaryTokens' | 'newer'>;

/** One revision of a summary that a prompt may carry. */
export interface UsableVersion {
  readonly summary: Summary;
  readonly revision: number;
  readonly version: SummaryVersion;
}

export interface UsableSummary extends TurnRange, UsableVersion {
  /** It is used only for a cut after this turn. An earlier cut uses its inputs, which repeat no recent turns. */
  readonly afterTurn: number;
}

/** The turns at which a prompt could be cut. What was published from `asOfRevision` on is ignored. */
export type CutRange = Readonly<{ firstCut: number; lastCut: number; asOfRevision: number }>;

/** The summaries that the covers for a range of cuts are made of. */
export interface UsableSummaries {
  /** By their first turn, the widest first. */
  readonly list: readonly UsableSummary[];
  /** The last turn from `firstCut` on that a client has summarized itself, or 0. */
  readonly lastClientTurn: number;
  /** Whether another range has the same summaries. */
  readonly holdsFor: (range: CutRange) => boolean;
  /** The covers that were made of them, by cut. */
  readonly covers: Map<number, readonly UsableSummary[]>;
}

/** What planning made of one conversation's summaries. */
export interface PlannedCovers {
  readonly changedAt: number;
  /** As of now, and as of the start of a tool loop. */
  readonly usable: Partial<Record<'current' | 'earlier', UsableSummaries>>;
  readonly rooms: Map<string, SharedRoom>;
}

/** The map's value for a key, which is made if it is missing. A full map is emptied first. */
export function remembered<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value !== undefined) return value;
  if (map.size >= mostKept) map.clear();
  map.set(key, (value = make()));
  return value;
}

/** What planning made of covers, until their conversation's summaries, repairs or earlier turns change. No text. */
export class KnownCovers {
  readonly byState = new WeakMap<PromptSource, PlannedCovers>();

  of(source: PromptSource): PlannedCovers {
    const { head, summaries, repairs } = source;
    const changedAt = Math.max(head.amendedRevision, summaries.table.changedAt, repairs.changedAt);
    let known = this.byState.get(source);
    if (known?.changedAt !== changedAt)
      this.byState.set(source, (known = { changedAt, usable: {}, rooms: new Map() }));
    return known;
  }
}
