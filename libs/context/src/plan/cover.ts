import { checksOn, isRebuilt } from '#conversation';
import { remembered } from '../caches/known-covers.js';
import type {
  CutRange,
  PlannedCovers,
  SharedRoom,
  UsableSummaries,
  UsableSummary,
} from '../caches/known-covers.js';
import type { PromptSource } from '../request.js';
import { sum } from '../sum.js';
import { finerCover } from './finer-cover.js';
import { shareRoom } from './summary-room.js';
import { usableSummaries } from './usable-summaries.js';

/** Of summaries in the order of their first turns, the fewest that cover as much as all. */
function coarsest(summaries: readonly UsableSummary[]): UsableSummary[] {
  const cover: UsableSummary[] = [];
  for (const summary of summaries) {
    if (summary.lastTurn <= (cover.at(-1)?.lastTurn ?? 0)) continue;
    if (cover.length > 1 && summary.firstTurn <= cover.at(-2)!.lastTurn + 1) cover.pop();
    cover.push(summary);
  }
  return cover;
}

/** Finds a cover, the valid summaries that stand for the turns before a cut, for any cut within a range of turns. */
export class Covers {
  private readonly usable: UsableSummaries;

  constructor(
    private readonly source: PromptSource,
    private readonly known: PlannedCovers,
    private readonly range: CutRange,
  ) {
    const when = range.asOfRevision === Infinity ? 'current' : 'earlier';
    const kept = known.usable[when];
    this.usable = known.usable[when] = kept?.holdsFor(range) ? kept : usableSummaries(source, range);
  }

  get lastClientTurn(): number {
    return this.usable.lastClientTurn;
  }

  /** Whether a summary covers turns before `firstCut` that were erased since, as retention does. */
  get hasErasedSources(): boolean {
    return this.usable.list.some(({ firstTurn, lastTurn, version }) => {
      const missing = sum(version.missingTurns, ([first, last]) => last - first + 1);
      const coversEarlier = Math.min(lastTurn + 1, this.range.firstCut) - firstTurn > missing;
      return coversEarlier && this.source.transcript.get(firstTurn)?.messages[0]?.erased === true;
    });
  }

  /** The coarsest cover of the turns before `cut`, oldest first. It reaches past the cut only where it must. */
  before(cut: number): readonly UsableSummary[] {
    return remembered(this.usable.covers, cut, () => this.findBefore(cut));
  }

  private findBefore(cut: number): UsableSummary[] {
    const inside = coarsest(this.usable.list.filter(({ lastTurn }) => lastTurn < cut));
    let coveredFrom = cut;
    for (const { firstTurn, lastTurn } of inside.toReversed()) {
      if (lastTurn + 1 >= coveredFrom) coveredFrom = firstTurn;
    }
    const across = this.usable.list.find(
      ({ firstTurn, lastTurn, afterTurn }) => lastTurn >= cut && afterTurn < cut && firstTurn < coveredFrom,
    );
    if (!across) return inside;
    return coarsest([...inside.filter(({ firstTurn }) => firstTurn < across.firstTurn), across]);
  }

  /** Whether the summary over a turn must hold a quote from it. Only one that was rebuilt can. */
  requiresQuoteFrom(turn: number): boolean {
    const last = this.before(turn + 1).at(-1);
    if (!last || last.lastTurn < turn || !isRebuilt(last.version)) return false;
    return checksOn(this.source, last.summary).some(({ quotes }) =>
      quotes.some((quote) => quote.turn === turn),
    );
  }

  /** A cover in as much detail as its room can use. */
  finer(cover: readonly UsableSummary[], summaryTokens: number, margin: number): SharedRoom {
    const room = { roomTokens: summaryTokens / margin, asOfRevision: this.range.asOfRevision };
    const make = (): SharedRoom => ({ summaries: finerCover(this.source, cover, room), summaryTokens });
    return this.roomOf(cover, `finer ${summaryTokens} ${margin}`, make);
  }

  /** The same, with the room divided so that the provider's cache outlasts most moves of the cut. */
  sharing(cover: readonly UsableSummary[], roomTokens: number, margin: number): SharedRoom {
    const room = { roomTokens, margin, asOfRevision: this.range.asOfRevision };
    return this.roomOf(cover, `shared ${roomTokens} ${margin}`, () => shareRoom(this.source, cover, room));
  }

  /** `how` names all that `make` depends on, beside the cover. */
  private roomOf(cover: readonly UsableSummary[], how: string, make: () => SharedRoom): SharedRoom {
    const key = `${how} ${this.range.asOfRevision} ${cover.map(({ revision }) => revision).join()}`;
    return remembered(this.known.rooms, key, make);
  }

  /**
   * The nearest turn up to `cut` at which the summaries end and leave nothing out. That is where the leaf
   * over `cut` starts, or will start, so the answer stays the same when that leaf arrives.
   */
  boundaryAt(cut: number): { turn: number; isCovered: boolean } {
    const last = this.before(cut).at(-1);
    if (last && last.lastTurn >= cut) return { turn: last.afterTurn, isCovered: true };
    return { turn: (last?.lastTurn ?? 0) + 1, isCovered: false };
  }
}
