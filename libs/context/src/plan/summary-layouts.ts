import type { Transcript, Turn } from '#conversation';
import type { Covers, UsableSummary } from './cover.js';
import { cutsToTry, boundaryCuts, shrinkingCuts, steppedCuts } from './cuts.js';
import { shares, stepShare, verbatimLayout, type Layout, type SpaceEstimate } from './layouts.js';
import type { RecentTurns } from './recent-turns.js';
import { summaryTokensOf, typicalTurnTokens } from './summary-share.js';

/** How far a cut moves back to meet the end of a summary, as a share of the room for turns. */
const lookBackShare = 0.75;
/** Allowances change in steps of this share, so that a small change elsewhere leaves the summaries as they are. */
const roundingShare = 1 / 8;
/** A summary with fewer tokens is of no use. */
const leastSummaryTokens = 40;
const leastSummariesAtEachEnd = 24;
const stubbedResultTokens = [200, 20];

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
 * A later cut would drop turns that no summary covers, so these are tried first: the summaries get half their
 * room but keep their hard rules, then tool results become ever shorter stubs, and then hard rules are cut too.
 */
function tighterVariants(layout: Layout): Layout[] {
  const lean = { ...halved(layout), ruleTokens: Math.max(layout.summaryTokens, layout.ruleTokens) };
  return [
    lean,
    ...stubbedResultTokens.map((resultTokens) => ({ ...lean, resultTokens })),
    { ...halved(layout), resultTokens: stubbedResultTokens.at(-1) },
  ];
}

/** The layouts of the strategies that send summaries. */
export class SummaryLayouts {
  /** The cut at which the turns start that no summary covers yet, or -1 if they start before the recent turns. */
  private readonly unsummarizedCut: number;
  /** The room that documents and recall leave. */
  private readonly historyTokens: number;

  constructor(
    private readonly transcript: Transcript,
    private readonly recent: RecentTurns,
    private readonly covers: Covers,
    private readonly space: SpaceEstimate,
  ) {
    const boundary = covers.boundaryAt(recent.latest.turn);
    this.unsummarizedCut = recent.cutAt(boundary.isCovered ? recent.latest.turn : boundary.turn);
    this.historyTokens = Math.max(
      0,
      space.roomTokens - space.recallTokens - this.roundedDown(space.documentTokens),
    );
  }

  hybrid(): Layout[] {
    const { recent, covers, unsummarizedCut, historyTokens } = this;
    const { roomTokens, recallTokens, margin } = this.space;
    const turnTokens = Math.max(roomTokens - recallTokens, shares.unsummarized * roomTokens);
    const storedTokens = turnTokens / margin;
    const besideSummaries = (turnTokens - this.summaryShareOf(turnTokens)) / margin;
    const boundaries = boundaryCuts(recent, covers, {
      stepTokens: stepShare * besideSummaries,
      lookBackTokens: lookBackShare * besideSummaries,
    });
    const hasSummaries = covers.before(recent.latest.turn).length > 0;
    const steps = steppedCuts(recent, stepShare * (hasSummaries ? besideSummaries : storedTokens));
    const cuts = [...boundaries, ...steps.filter((cut) => cut > unsummarizedCut)];
    if (covers.lastClientTurn === 0) {
      return [...this.whole(), ...this.atEach(cutsToTry(recent, cuts)), this.at(recent.count)];
    }

    // A client publishes a summary to have it sent, so it replaces its turns even where they would fit.
    const floor = recent.cutAt(covers.lastClientTurn + 1);
    const later = cutsToTry(recent, [floor, ...cuts]).filter((cut) => cut >= floor);
    const unshortened = {
      ...this.at(floor, { uncoveredTokens: historyTokens }),
      summaryTokens: historyTokens,
    };
    return [unshortened, ...this.atEach(later), this.at(recent.count)];
  }

  summary(keepTurns: number): Layout[] {
    const { recent, unsummarizedCut } = this;
    const cuts = shrinkingCuts(recent, keepTurns - 1, 0.8);
    const leavesGap = unsummarizedCut >= 0 && unsummarizedCut < (cuts[0] ?? recent.count);
    const layouts = (leavesGap ? [unsummarizedCut, ...cuts] : cuts).flatMap((cut) => {
      const own = this.atEach([cut]);
      return [...this.widened(own[0]!), ...own];
    });
    const latestOnly = keepTurns === 1 && !leavesGap;
    const widest = latestOnly ? this.widened(this.at(recent.count)) : [];
    return [...this.whole(), ...layouts, ...widest, this.at(recent.count)];
  }

  /** The summaries before a turn that is shortened. They leave most of the room to that turn. */
  before({ turn }: Turn): Layout {
    const { roomTokens, recallTokens } = this.space;
    const share = Math.floor(shares.summariesBeforeLongTurn * roomTokens);
    const summaryTokens =
      recallTokens === 0 ? share : Math.min(share, this.summaryShareOf(this.historyTokens));
    const history = this.historyBefore(turn, summaryTokens, Math.floor(summaryTokens / 2));
    return { ...verbatimLayout(0), ...history, ruleTokens: Math.floor(shares.rulesBesideMore * roomTokens) };
  }

  isReplacedByClient({ turn }: Turn): boolean {
    return turn <= this.covers.lastClientTurn;
  }

  /** The whole history, if it could fit. It includes the summaries of turns that were erased. */
  private whole(): Layout[] {
    if (!this.recent.isAll) return [];
    return [this.covers.hasErasedSources ? this.at(0) : verbatimLayout(0)];
  }

  private atEach(cuts: readonly number[]): Layout[] {
    return cuts.flatMap((cut) => {
      const layout = this.at(cut);
      return cut === this.unsummarizedCut ? [layout, ...tighterVariants(layout)] : layout;
    });
  }

  private at(
    cut: number,
    {
      summaryTokens = this.summaryShareOf(this.historyTokens),
      uncoveredTokens = Math.floor(shares.uncovered * this.historyTokens),
    } = {},
  ): Layout {
    const { roomTokens, recallTokens, latestTokens, documentTokens } = this.space;
    const history = this.historyBefore(this.recent.turnAt(cut), summaryTokens, uncoveredTokens);
    const { summaries: cover, uncovered } = history;
    // Recall must leave some room for the turns that no summary covers, and for the turn before the latest.
    const isProtected = cut === this.unsummarizedCut || cut === this.recent.count - 1;
    const olderTokens = (cover.length > 0 ? summaryTokens : 0) + (uncovered.length > 0 ? uncoveredTokens : 0);
    const besideRecall = roomTokens - recallTokens - documentTokens - latestTokens - olderTokens;
    const protectedTokens = isProtected ? shares.unsummarized * roomTokens : 0;
    const recentTokens = recallTokens === 0 ? Infinity : Math.max(besideRecall, protectedTokens);
    return { ...history, cut, recentTokens };
  }

  private historyBefore(
    turn: number,
    summaryTokens: number,
    uncoveredTokens: number,
  ): Omit<Layout, 'cut' | 'recentTokens'> {
    const { roomTokens, recallTokens, margin } = this.space;
    const cover = this.covers.before(turn);
    return {
      summaries: this.covers.finer(this.withoutMiddle(cover), summaryTokens / margin),
      summaryTokens,
      ruleTokens: Math.floor((recallTokens === 0 ? shares.rules : shares.rulesBesideMore) * roomTokens),
      requiredTokens: Math.floor(shares.required * roomTokens),
      uncovered: this.uncovered(cover, uncoveredTokens / margin),
      uncoveredTokens,
    };
  }

  /** The same layout with all the room that its turns leave, where that is more. */
  private widened(layout: Layout): Layout[] {
    const { margin, latestTokens } = this.space;
    const turnTokens = this.recent.tokensFrom(layout.cut) * margin + latestTokens;
    const uncoveredTokens = layout.uncovered.length > 0 ? layout.uncoveredTokens : 0;
    const summaryTokens = this.roundedDown(this.historyTokens - turnTokens - uncoveredTokens);
    return summaryTokens > layout.summaryTokens ? [this.at(layout.cut, { summaryTokens })] : [];
  }

  /** Bounds a cover that was never rolled up. It keeps the oldest, which set the task, and the newest. */
  private withoutMiddle(cover: UsableSummary[]): UsableSummary[] {
    const mostThatFit = this.space.roomTokens / leastSummaryTokens;
    const half = Math.max(leastSummariesAtEachEnd, Math.floor(mostThatFit / 2));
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

  private summaryShareOf(historyTokens: number): number {
    const turnTokens = this.space.margin * typicalTurnTokens(this.transcript, this.recent.latest.turn);
    return summaryTokensOf(historyTokens, turnTokens);
  }

  private roundedDown(tokens: number): number {
    const unit = Math.max(1, Math.floor(roundingShare * this.space.roomTokens));
    return Math.min(this.space.roomTokens, Math.floor(tokens / unit) * unit);
  }
}
