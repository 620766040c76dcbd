import type { Transcript, Turn } from '#conversation';
import type { Covers, UsableSummary } from './cover.js';
import { ladder, seamCuts, shrinkingCuts, steppedCuts } from './cuts.js';
import { shares, stepShare, wholeLayouts, type Layout, type Space } from './layouts.js';
import type { RecentTurns } from './recent-turns.js';

/** Of the room for turns: how far a cut goes back to meet the end of a summary. */
const reachShare = 0.75;
/** Allowances change in steps of this share, so that a small change elsewhere leaves the summaries as they are. */
const grainShare = 1 / 8;
/** A summary with less than this says nothing. */
const leastSummaryTokens = 40;
const leastSummaries = 24;
const resultSizes = [200, 20];

function halved(layout: Layout): Layout {
  const half = (tokens: number): number => Math.floor(tokens / 2);
  return {
    ...layout,
    summaryTokens: half(layout.summaryTokens),
    ruleTokens: half(layout.ruleTokens),
    uncoveredTokens: half(layout.uncoveredTokens),
  };
}

/**
 * A cut past the frontier would lose turns without a trace. Before that, the summaries give up half of their
 * room but no hard rule, then tool results become ever shorter stubs, and then hard rules give way too.
 */
function squeezed(layout: Layout): Layout[] {
  const lean = { ...halved(layout), ruleTokens: Math.max(layout.summaryTokens, layout.ruleTokens) };
  return [
    lean,
    ...resultSizes.map((resultTokens) => ({ ...lean, resultTokens })),
    { ...halved(layout), resultTokens: resultSizes.at(-1) },
  ];
}

/** The layouts of the strategies that send summaries. */
export class SummaryLayouts {
  /** The cut at which the turns start that no summary covers yet, or -1 where that is out of reach. */
  private readonly frontier: number;
  /** The room that documents and recall leave. */
  private readonly steadyTokens: number;

  constructor(
    private readonly transcript: Transcript,
    private readonly recent: RecentTurns,
    private readonly covers: Covers,
    private readonly space: Space,
  ) {
    const seam = covers.seamAt(recent.latest.turn);
    this.frontier = recent.cutAt(seam.isCovered ? recent.latest.turn : seam.turn);
    this.steadyTokens = space.roomTokens - this.inGrains(space.documentTokens + space.recallTokens);
  }

  hybrid(): Layout[] {
    const { recent, covers, frontier, steadyTokens } = this;
    const storedTokens = this.space.roomTokens / this.space.margin;
    const besideSummaries = storedTokens * (1 - shares.summaries);
    const seams = seamCuts(recent, covers, {
      stepTokens: stepShare * besideSummaries,
      reachTokens: reachShare * besideSummaries,
    });
    const hasSummaries = covers.before(recent.latest.turn).length > 0;
    const steps = steppedCuts(recent, stepShare * (hasSummaries ? besideSummaries : storedTokens));
    const cuts = [...seams, ...steps.filter((cut) => cut > frontier)];
    if (covers.clientsThrough === 0) {
      return [...this.whole(), ...this.atEach(ladder(recent, cuts)), ...this.last(true)];
    }

    // A client publishes a summary to have it sent, so it replaces its turns even where they would fit.
    const floor = recent.cutAt(covers.clientsThrough + 1);
    const later = ladder(recent, [floor, ...cuts]).filter((cut) => cut >= floor);
    const unshortened = this.at(floor, { summaryTokens: steadyTokens, uncoveredTokens: steadyTokens });
    return [unshortened, ...this.atEach(later), ...this.last(floor < recent.count)];
  }

  summary(keepTurns: number): Layout[] {
    const { recent, frontier } = this;
    const cuts = shrinkingCuts(recent, keepTurns - 1, 0.8);
    const leavesGap = frontier >= 0 && frontier < (cuts[0] ?? recent.count);
    const layouts = (leavesGap ? [frontier, ...cuts] : cuts).flatMap((cut) => {
      const own = this.atEach([cut]);
      return [...this.widened(own[0]!), ...own];
    });
    const latestOnly = keepTurns === 1 && !leavesGap;
    const widest = latestOnly ? this.widened(this.at(recent.count)) : [];
    return [...this.whole(), ...layouts, ...widest, ...this.last(!latestOnly)];
  }

  /** All the turns that are left are not the whole history where summaries have outlived earlier ones. */
  private whole(): Layout[] {
    return wholeLayouts(this.recent).map((layout) => (this.covers.outliveSources ? this.at(0) : layout));
  }

  private atEach(cuts: readonly number[]): Layout[] {
    return cuts.flatMap((cut) => {
      const layout = this.at(cut);
      return cut === this.frontier ? [layout, ...squeezed(layout)] : layout;
    });
  }

  /** For when no whole turn fits before the latest. */
  private last(keepsPrevious: boolean): Layout[] {
    const layout = this.at(this.recent.count);
    const hasPrevious = keepsPrevious && this.recent.previous !== undefined;
    return [...(hasPrevious ? [{ ...layout, shortensPrevious: true }] : []), layout, halved(layout)];
  }

  private at(
    cut: number,
    {
      summaryTokens = Math.floor(shares.summaries * this.steadyTokens),
      uncoveredTokens = Math.floor(shares.uncovered * this.steadyTokens),
    } = {},
  ): Layout {
    const { roomTokens, recallTokens, latestTokens, documentTokens, margin } = this.space;
    const cover = this.covers.before(this.recent.turnAt(cut));
    const uncovered = this.uncovered(cover, uncoveredTokens / margin);
    const isNeeded = cut === this.frontier || cut === this.recent.count - 1;
    const pastTokens = (cover.length > 0 ? summaryTokens : 0) + (uncovered.length > 0 ? uncoveredTokens : 0);
    const besideRecall = roomTokens - recallTokens - documentTokens - latestTokens - pastTokens;
    const neededTokens = isNeeded ? shares.unsummarized * roomTokens : 0;
    return {
      cut,
      recentTokens: recallTokens === 0 ? Infinity : Math.max(besideRecall, neededTokens),
      summaries: this.thinned(cover),
      summaryTokens,
      ruleTokens: recallTokens === 0 ? 0 : Math.floor(shares.summaries * roomTokens),
      uncovered,
      uncoveredTokens,
    };
  }

  /** The same layout with all the room that its turns leave, where that is more. */
  private widened(layout: Layout): Layout[] {
    const { margin, latestTokens } = this.space;
    const turnTokens = this.recent.tokensFrom(layout.cut) * margin + latestTokens;
    const uncoveredTokens = layout.uncovered.length > 0 ? layout.uncoveredTokens : 0;
    const summaryTokens = this.inGrains(this.steadyTokens - turnTokens - uncoveredTokens);
    return summaryTokens > layout.summaryTokens ? [{ ...layout, summaryTokens }] : [];
  }

  /** Only summaries that nothing rolls up get this many. The first set the terms and the last are in force. */
  private thinned(cover: UsableSummary[]): UsableSummary[] {
    const half = Math.max(leastSummaries, Math.floor(this.space.roomTokens / leastSummaryTokens / 2));
    return cover.length <= 2 * half ? cover : [...cover.slice(0, half), ...cover.slice(-half)];
  }

  /** The oldest turns that lie between summaries, up to a size in stored tokens. */
  private uncovered(cover: readonly UsableSummary[], storedTokens: number): Turn[] {
    const turns: Turn[] = [];
    let left = storedTokens;
    let next = 1;
    for (const { firstTurn, lastTurn } of cover) {
      for (const turn of next < firstTurn ? this.transcript.readable(next, firstTurn - 1) : []) {
        if (turn.tokens <= storedTokens) turns.push(turn);
        left -= turn.tokens <= storedTokens ? turn.tokens : leastSummaryTokens;
        if (left <= 0) return turns;
      }
      next = lastTurn + 1;
    }
    return turns;
  }

  private inGrains(tokens: number): number {
    const grain = Math.max(1, Math.floor(grainShare * this.space.roomTokens));
    return Math.min(this.space.roomTokens, Math.floor(tokens / grain) * grain);
  }
}
