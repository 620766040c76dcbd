import { isValid, versionsOf, type Summary, type SummaryVersion, type TurnRange } from '#conversation';
import type { PromptSource } from '../request.js';
import { sum } from '../sum.js';

/** One revision of a summary that a prompt may carry. */
export interface UsableSummary extends TurnRange {
  readonly revision: number;
  readonly version: SummaryVersion;
  /** It serves only a cut after this turn. For an earlier cut its inputs do, without repeating recent turns. */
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

/** The valid summaries that can stand for the turns before any cut from `firstCut` to `lastCut`. */
export class Covers {
  /** The last turn from `firstCut` on that a client has summarized itself, or 0. */
  readonly clientsThrough: number = 0;
  /** Whether a summary knows turns before `firstCut` that are gone, as one does that retention has spared. */
  readonly outliveSources: boolean = false;
  private readonly usable: UsableSummary[] = [];

  /** What was published from `asOfRevision` on is not seen. */
  constructor(
    { summaries, transcript }: PromptSource,
    { firstCut, lastCut, asOfRevision }: { firstCut: number; lastCut: number; asOfRevision: number },
  ) {
    const reached = new Set<Summary>(summaries.roots());
    for (const summary of reached) {
      const { firstTurn, lastTurn } = summary;
      const versions = versionsOf(summary);
      const version = versions.findLast(({ revision }) => revision < asOfRevision);
      const isUsable = version && !version.invalidation && isValid(summary);
      const isRecent = lastTurn >= firstCut;
      const isClients = versions[0]!.author === 'client';
      if (isUsable) {
        const ownRun = isRecent && summaries.ownTurns(summary).find((run) => transcript.hasReadable(...run));
        const afterTurn = ownRun ? ownRun[0] : Math.min(lastTurn, Math.max(firstTurn, lastCut - 1));
        this.usable.push({ firstTurn, lastTurn, revision: version.revision, version, afterTurn });
        const missing = sum(version.missingTurns, ([first, last]) => last - first + 1);
        const knowsEarlier = Math.min(lastTurn + 1, firstCut) - firstTurn > missing;
        this.outliveSources ||= knowsEarlier && transcript.get(firstTurn)?.messages[0]?.erased === true;
        if (isRecent && afterTurn < lastCut && isClients) {
          this.clientsThrough = Math.max(this.clientsThrough, lastTurn);
        }
      }
      // Only a client's summary can have an input that lies outside its range.
      if (isUsable && !isRecent && !isClients) continue;
      for (const input of summaries.inputsOf(summary)) {
        const isOutside = input.firstTurn < firstTurn || input.lastTurn > lastTurn;
        if (!isUsable || isRecent || isOutside) reached.add(input);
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

  /**
   * The nearest turn up to `cut` at which the summaries end and leave nothing out. That is where the leaf
   * over `cut` starts, or will start, so the answer stays the same when that leaf arrives.
   */
  seamAt(cut: number): { turn: number; isCovered: boolean } {
    const last = this.before(cut).at(-1);
    if (last && last.lastTurn >= cut) return { turn: last.afterTurn, isCovered: true };
    return { turn: (last?.lastTurn ?? 0) + 1, isCovered: false };
  }
}
