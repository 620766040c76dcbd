import { isValid, versionsOf, type Summary, type TurnRange } from '#conversation';
import type { PromptSource } from '../request.js';

/** One revision of a summary that a prompt may carry. */
export interface UsableSummary extends TurnRange {
  readonly revision: number;
  /** It serves only a cut after this turn. For an earlier cut its inputs do, without repeating recent turns. */
  readonly afterTurn: number;
}

/** The valid summaries that can stand for the turns before any cut from `firstCut` on. */
export class Covers {
  private readonly usable: UsableSummary[] = [];

  /** What was published from `asOfRevision` on is not seen. */
  constructor({ summaries, transcript }: PromptSource, firstCut: number, asOfRevision: number) {
    const reached = new Set<Summary>(summaries.roots());
    for (const summary of reached) {
      const { firstTurn, lastTurn, current } = summary;
      const version =
        current.revision < asOfRevision
          ? current
          : versionsOf(summary).findLast(({ revision }) => revision < asOfRevision);
      const isUsable = version && !version.invalidation && isValid(summary);
      const isRecent = lastTurn >= firstCut;
      if (isUsable) {
        const ownRun = isRecent && summaries.ownTurns(summary).find((run) => transcript.hasReadable(...run));
        const afterTurn = ownRun ? ownRun[0] : lastTurn;
        this.usable.push({ firstTurn, lastTurn, revision: version.revision, afterTurn });
      }
      for (const input of summaries.inputsOf(summary)) {
        const isOutside = input.firstTurn < firstTurn || input.lastTurn > lastTurn;
        if (!isUsable || isRecent || isOutside) reached.add(input);
      }
    }
    this.usable.sort(
      (a, b) => a.firstTurn - b.firstTurn || b.lastTurn - a.lastTurn || b.revision - a.revision,
    );
  }

  /** The coarsest cover of the turns before `cut`, oldest first. Its last summary may reach past the cut. */
  before(cut: number): UsableSummary[] {
    const cover: UsableSummary[] = [];
    let through = 0;
    for (const summary of this.usable) {
      if (summary.afterTurn >= cut || summary.lastTurn <= through) continue;
      cover.push(summary);
      through = summary.lastTurn;
    }
    return cover;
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
