import type { Transcript, Turn } from '#conversation';
import type { UsableSummary } from '../caches/known-covers.js';
import { sum } from '../sum.js';
import type { Covers } from './cover.js';
import { cutsToTry, boundaryCuts, shrinkingCuts, steppedCuts } from './cuts.js';
import { shares, stepShare, verbatimLayout, type Layout, type SpaceEstimate } from './layouts.js';
import type { RecentTurns } from './recent-turns.js';
import { leafRoomTokens, summaryRoomOf } from './summary-room.js';

/** How far a cut moves back to meet the end of a summary, as a share of the room for turns. */
const lookBackShare = 0.75;
/** A step is well under the room for turns, so it still fits where that room is overestimated by this factor. */
const stepSlack = 1.25;

/** Allowances change in steps of this share, so that a small change elsewhere leaves the summaries as they are. */
const roundingShare = 1 / 8;
/** A summary with fewer tokens is of no use. */
const leastSummaryTokens = 40;
const leastSummariesAtEachEnd = 24;
/** A rule in unknown words ranks as a preference. Without recall, those get this much even of a small room. */
const smallRoomPreferenceTokens = 1200;
const stubbedResultTokens = [200, 20];

function halved(layout: Layout): Layout {
  const half = (tokens: number): number => Math.floor(tokens / 2);
  return {
    ...layout,
    newer: undefined,
    summaryTokens: half(layout.summaryTokens),
    ruleTokens: half(layout.ruleTokens),
    preferenceTokens: half(layout.preferenceTokens),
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

/** A layout's rooms, where they are not the usual ones. */
type Rooms = Partial<Pick<Layout, 'summaryTokens' | 'uncoveredTokens'>>;

/** The layouts of the strategies that send summaries. */
export class SummaryLayouts {
  /** The cut at which the turns start that no summary covers yet, or -1 if they start before the recent turns. */
  private readonly unsummarizedCut: number;
  private readonly unsummarizedTurn: number;
  /** The room that documents and recall leave. */
  private readonly historyTokens: number;

  constructor(
    private readonly transcript: Transcript,
    private readonly recent: RecentTurns,
    private readonly covers: Covers,
    /** Also those published during a tool loop, which `covers` hides from a model that binds its thinking. */
    private readonly currentCovers: Covers,
    private readonly space: SpaceEstimate,
  ) {
    const boundary = covers.boundaryAt(recent.latest.turn);
    this.unsummarizedTurn = boundary.isCovered ? recent.latest.turn : boundary.turn;
    this.unsummarizedCut = recent.cutAt(this.unsummarizedTurn);
    this.historyTokens = Math.max(
      0,
      space.roomTokens - space.recallTokens - this.roundedDown(space.documentTokens),
    );
  }

  *hybrid(): Generator<Layout> {
    const { recent, covers, unsummarizedCut, historyTokens } = this;
    const turnTokens = this.turnRoom();
    const boundaries = boundaryCuts(recent, covers, {
      stepTokens: stepShare * turnTokens,
      lookBackTokens: Math.max(lookBackShare * turnTokens, leafRoomTokens),
    });
    const steps = steppedCuts(recent, stepShare * turnTokens);
    const cuts = [...boundaries, ...steps.filter((cut) => cut > unsummarizedCut)];
    if (covers.lastClientTurn === 0) {
      yield* this.whole();
      yield* this.atEach(cutsToTry(recent, cuts));
    } else {
      // A client publishes a summary to have it sent, so it replaces its turns even where they would fit.
      const floor = recent.cutAt(covers.lastClientTurn + 1);
      const unshortened = this.at(floor, { uncoveredTokens: historyTokens });
      yield { ...unshortened, summaryTokens: historyTokens, newer: undefined };
      yield* this.atEach(cutsToTry(recent, [floor, ...cuts]).filter((cut) => cut >= floor));
    }
    yield this.at(recent.count);
  }

  *summary(keepTurns: number): Generator<Layout> {
    const { recent, unsummarizedCut } = this;
    const cuts = shrinkingCuts(recent, keepTurns - 1, 0.8);
    const leavesGap = unsummarizedCut >= 0 && unsummarizedCut < (cuts[0] ?? recent.count);
    yield* this.whole();
    for (const cut of leavesGap ? [unsummarizedCut, ...cuts] : cuts) {
      const own = [...this.atEach([cut])];
      yield* this.widened(own[0]!);
      yield* own;
    }
    if (keepTurns === 1 && !leavesGap) yield* this.widened(this.at(recent.count));
    yield this.at(recent.count);
  }

  /**
   * About the stored tokens that the summaries leave to turns. It is the least that they may leave, doubled for as
   * long as they leave about that much. So it rarely changes, and the steps of one size are also steps of the next.
   */
  private turnRoom(): number {
    const { covers, recent } = this;
    const { roomTokens, recallTokens, margin } = this.space;
    const historyTokens = Math.max(roomTokens - recallTokens, shares.unsummarized * roomTokens);
    const mostTokens = summaryRoomOf(historyTokens);
    const cover = this.withoutMiddle(covers.before(recent.turnAt(0)));
    const { summaries, summaryTokens } = covers.sharing(cover, mostTokens, margin);
    const usedTokens = Math.min(summaryTokens, margin * sum(summaries, ({ version }) => version.tokens));
    const leastTokens = Math.max(1, historyTokens - mostTokens);
    const doublings = Math.floor(Math.log2((stepSlack * (historyTokens - usedTokens)) / leastTokens));
    return (leastTokens * 2 ** Math.max(0, doublings)) / margin;
  }

  /** The summaries before a turn that is shortened. They leave most of the room to that turn. */
  before({ turn }: Turn): Layout {
    const { roomTokens, recallTokens } = this.space;
    const share = Math.floor(shares.summariesBeforeLongTurn * roomTokens);
    const summaryTokens = recallTokens === 0 ? share : Math.min(share, summaryRoomOf(this.historyTokens));
    // The turn's own summary may hold a required quote that shortening the turn would cut.
    const isQuoted = turn < this.recent.latest.turn && this.covers.requiresQuoteFrom(turn);
    const history = this.historyBefore(isQuoted ? turn + 1 : turn, {
      summaryTokens,
      uncoveredTokens: Math.floor(summaryTokens / 2),
    });
    const uncovered = [...history.uncovered, ...this.awaitingSummary(turn, history.uncoveredTokens)];
    const ruleTokens = Math.floor(shares.rulesBesideMore * roomTokens);
    const preferenceTokens = Math.floor(shares.preferences * roomTokens);
    return { ...verbatimLayout(0), ...history, uncovered, ruleTokens, preferenceTokens };
  }

  /** The last turns before this one that no summary covers yet, as far as they fit. */
  private awaitingSummary(turn: number, roomTokens: number): Turn[] {
    const coveredThrough = this.currentCovers.before(turn).at(-1)?.lastTurn ?? 0;
    const turns: Turn[] = [];
    let left = roomTokens / this.space.margin;
    for (const earlier of this.transcript.readableBackFrom(turn - 1)) {
      left -= earlier.tokens;
      if (earlier.turn <= coveredThrough || left < 0) break;
      turns.push(earlier);
    }
    return turns.reverse();
  }

  isReplacedByClient({ turn }: Turn): boolean {
    return turn <= this.covers.lastClientTurn;
  }

  /** The whole history, if it could fit. It includes the summaries of turns that were erased. */
  private whole(): Layout[] {
    if (!this.recent.isAll) return [];
    return [this.covers.hasErasedSources ? this.at(0) : verbatimLayout(0)];
  }

  private *atEach(cuts: readonly number[]): Generator<Layout> {
    for (const cut of cuts) {
      const layout = this.at(cut);
      yield layout;
      if (cut === this.unsummarizedCut) yield* tighterVariants(layout);
    }
  }

  private at(cut: number, rooms: Rooms = {}): Layout {
    const { roomTokens, recallTokens, latestTokens, documentTokens } = this.space;
    const history = this.historyBefore(this.recent.turnAt(cut), rooms);
    const { summaries: cover, summaryTokens, uncovered, uncoveredTokens } = history;
    // Recall must leave some room for the turns that no summary covers, and for the turn before the latest.
    const isProtected = cut === this.unsummarizedCut || cut === this.recent.count - 1;
    const olderTokens = (cover.length > 0 ? summaryTokens : 0) + (uncovered.length > 0 ? uncoveredTokens : 0);
    const besideRecall = roomTokens - recallTokens - documentTokens - latestTokens - olderTokens;
    const protectedTokens = isProtected ? shares.unsummarized * roomTokens : 0;
    const recentTokens = recallTokens === 0 ? Infinity : Math.max(besideRecall, protectedTokens);
    return { cut, recentTokens, ...history };
  }

  private historyBefore(
    turn: number,
    { summaryTokens, uncoveredTokens = Math.floor(shares.uncovered * this.historyTokens) }: Rooms,
  ): Omit<Layout, 'cut' | 'recentTokens'> {
    const { roomTokens, recallTokens, margin } = this.space;
    // A prefix is not worth keeping at the price of turns that are neither sent nor summarized.
    const covers = turn > this.unsummarizedTurn ? this.currentCovers : this.covers;
    const cover = covers.before(turn);
    const bounded = this.withoutMiddle(cover);
    const uncovered = this.uncovered(cover, uncoveredTokens / margin);
    const ruleTokens = Math.floor((recallTokens === 0 ? shares.rules : shares.rulesBesideMore) * roomTokens);
    // The turns that stand in for a summary take their room from the other summaries.
    const sharedTokens = summaryRoomOf(this.historyTokens) - (uncovered.length > 0 ? uncoveredTokens : 0);
    const room =
      summaryTokens === undefined
        ? covers.sharing(bounded, Math.max(0, sharedTokens), margin)
        : covers.finer(bounded, summaryTokens, margin);
    return {
      summaries: room.summaries,
      summaryTokens: room.summaryTokens,
      newer: room.newer,
      ruleTokens,
      preferenceTokens: Math.max(
        Math.floor(shares.preferences * roomTokens),
        recallTokens === 0 ? Math.min(ruleTokens, smallRoomPreferenceTokens) : 0,
      ),
      requiredTokens: Math.floor(shares.required * roomTokens),
      uncovered,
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
  private withoutMiddle(cover: readonly UsableSummary[]): readonly UsableSummary[] {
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

  private roundedDown(tokens: number): number {
    const unit = Math.max(1, Math.floor(roundingShare * this.space.roomTokens));
    return Math.min(this.space.roomTokens, Math.floor(tokens / unit) * unit);
  }
}
