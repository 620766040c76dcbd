import { checksOn, firstAuthorOf, isRebuilt, type Summary, type TurnRange } from '#conversation';
import type { KnownCovers, SharedRoom } from '../caches/known-covers.js';
import type { PromptSource } from '../request.js';
import { sum } from '../sum.js';
import { finerCover, usableVersion, type UsableVersion } from './finer-cover.js';
import { shareRoom } from './summary-room.js';

export interface UsableSummary extends TurnRange, UsableVersion {
  /** It is used only for a cut after this turn. An earlier cut uses its inputs, which repeat no recent turns. */
  readonly afterTurn: number;
}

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
  /** The last turn from `firstCut` on that a client has summarized itself, or 0. */
  readonly lastClientTurn: number = 0;
  /** Whether a summary covers turns before `firstCut` that were erased since, as retention does. */
  readonly hasErasedSources: boolean = false;
  private readonly usable: UsableSummary[] = [];
  private readonly asOfRevision: number;

  /** Ignores what was published from `asOfRevision` on. */
  constructor(
    private readonly source: PromptSource,
    private readonly known: KnownCovers,
    { firstCut, lastCut, asOfRevision }: { firstCut: number; lastCut: number; asOfRevision: number },
  ) {
    const { summaries, transcript } = source;
    this.asOfRevision = asOfRevision;
    const reached = new Set<Summary>(summaries.roots());
    for (const summary of reached) {
      const { firstTurn, lastTurn } = summary;
      const usable = usableVersion(summary, asOfRevision);
      const isRecent = lastTurn >= firstCut;
      const isByClient = firstAuthorOf(summary) === 'client';
      if (usable) {
        const ownRun = isRecent && summaries.ownTurns(summary).find((run) => transcript.hasReadable(...run));
        const afterTurn = ownRun ? ownRun[0] : Math.min(lastTurn, Math.max(firstTurn, lastCut - 1));
        this.usable.push({ firstTurn, lastTurn, ...usable, afterTurn });
        const missing = sum(usable.version.missingTurns, ([first, last]) => last - first + 1);
        const coversEarlier = Math.min(lastTurn + 1, firstCut) - firstTurn > missing;
        this.hasErasedSources ||= coversEarlier && transcript.get(firstTurn)?.messages[0]?.erased === true;
        if (isRecent && afterTurn < lastCut && isByClient) {
          this.lastClientTurn = Math.max(this.lastClientTurn, lastTurn);
        }
      }
      // Only a client's summary can have an input that lies outside its range.
      if (usable && !isRecent && !isByClient) continue;
      for (const input of summaries.inputsOf(summary)) {
        if (input.span) continue;
        const isOutside = input.firstTurn < firstTurn || input.lastTurn > lastTurn;
        if (!usable || isRecent || isOutside) reached.add(input);
      }
    }
    this.usable.sort(
      (a, b) => a.firstTurn - b.firstTurn || b.lastTurn - a.lastTurn || b.revision - a.revision,
    );
  }

  /** The coarsest cover of the turns before `cut`, oldest first. It reaches past the cut only where it must. */
  before(cut: number): UsableSummary[] {
    const inside = coarsest(this.usable.filter(({ lastTurn }) => lastTurn < cut));
    let coveredFrom = cut;
    for (const { firstTurn, lastTurn } of inside.toReversed()) {
      if (lastTurn + 1 >= coveredFrom) coveredFrom = firstTurn;
    }
    const across = this.usable.find(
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
    const room = { roomTokens: summaryTokens / margin, asOfRevision: this.asOfRevision };
    const make = (): SharedRoom => ({ summaries: finerCover(this.source, cover, room), summaryTokens });
    return this.remembered(cover, `finer ${summaryTokens} ${margin}`, make);
  }

  /** The same, with the room divided so that the provider's cache outlasts most moves of the cut. */
  sharing(cover: readonly UsableSummary[], roomTokens: number, margin: number): SharedRoom {
    const room = { roomTokens, margin, asOfRevision: this.asOfRevision };
    return this.remembered(cover, `shared ${roomTokens} ${margin}`, () =>
      shareRoom(this.source, cover, room),
    );
  }

  private remembered(cover: readonly UsableSummary[], how: string, make: () => SharedRoom): SharedRoom {
    const key = `${how} ${this.asOfRevision} ${cover.map(({ revision }) => revision).join()}`;
    return this.known.get(this.source, key, make);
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
