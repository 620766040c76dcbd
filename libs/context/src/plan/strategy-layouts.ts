import type { Turn } from '#conversation';
import type { KnownCovers } from '../caches/known-covers.js';
import type { PromptOptions, PromptSource } from '../request.js';
import { Covers } from './cover.js';
import { cutsToTry, steppedCuts } from './cuts.js';
import { type Layout, type SpaceEstimate, stepShare, type TurnCut, verbatimLayout } from './layouts.js';
import { isInToolLoop, type LongTurn, type RecentTurns } from './recent-turns.js';
import { SummaryLayouts } from './summary-layouts.js';
import { TurnCuts } from './turn-cuts.js';

/** Before the newest exchange is cut, all else gets these shares of its usual room. Rules and changes keep theirs. */
const yieldingShares = [1, 0.4, 0];

/** The turn before the latest is shortened to the first of these shares of the room that its user's text allows. */
const previousShares = [0.3, 0.6, 1];

/** A next turn within this share of the room has only just begun. */
const continuedShare = 0.05;

/** A long turn leaves this share of the room free, so that a short next message does not move its cut. */
const nextTurnShare = 0.01;

export interface Situation {
  readonly recent: RecentTurns;
  readonly latest: LongTurn;
  readonly space: SpaceEstimate;
  readonly asOfRevision: number;
  readonly knownCovers: KnownCovers;
}

/** The layouts of a strategy, best first. The last squeezes the latest turn into whatever room there is. */
export class StrategyLayouts {
  private readonly summaries?: SummaryLayouts;
  private readonly turnCuts: TurnCuts;

  constructor(
    private readonly source: PromptSource,
    private readonly options: PromptOptions,
    private readonly situation: Situation,
  ) {
    const { recent, space, asOfRevision, knownCovers } = situation;
    const sendsSummaries = options.strategy === 'hybrid' || options.strategy === 'summary';
    this.turnCuts = new TurnCuts(source, space, sendsSummaries);
    if (!sendsSummaries) return;
    const firstCut = (recent.tooFarBack ?? recent.turns[0] ?? recent.latest).turn;
    const coversAsOf = (revision: number): Covers =>
      new Covers(source, knownCovers.of(source), {
        firstCut,
        lastCut: recent.latest.turn,
        asOfRevision: revision,
      });
    const current = coversAsOf(Infinity);
    const covers = asOfRevision === Infinity ? current : coversAsOf(asOfRevision);
    this.summaries = new SummaryLayouts(source.transcript, recent, covers, current, space);
  }

  /** Each is made when it is asked for, since most prompts take one of the first few. */
  *all(): Generator<Layout> {
    const { recent, latest } = this.situation;
    // A tool loop is shortened before it takes all of recall's room, which would come back once it is shortened.
    const reservedTokens = isInToolLoop(latest) ? this.turnCuts.reservedTokens : 0;
    for (const layout of this.withLatestWhole())
      yield reservedTokens > 0 ? { ...layout, reservedTokens } : layout;
    yield* this.inside(latest, recent.count);
  }

  private *withLatestWhole(): Generator<Layout> {
    let cut = 0;
    for (const layout of this.betweenTurns()) {
      // A turn is cut into after the layouts that hold it whole, and before those that leave it out.
      for (; cut <= layout.cut; cut++) {
        const turn = this.turnToShorten(cut);
        if (turn) yield* this.inside(this.turnCuts.reach(turn), cut);
      }
      yield layout;
    }
  }

  private betweenTurns(): Iterable<Layout> {
    const { recent, space } = this.situation;
    const { strategy, keepTurns } = this.options;
    if (this.summaries)
      return strategy === 'summary' ? this.summaries.summary(keepTurns) : this.summaries.hybrid();
    if (strategy === 'window') return recent.offsets.map((_, cut) => verbatimLayout(cut));
    const cuts = cutsToTry(recent, steppedCuts(recent, (stepShare * space.roomTokens) / space.margin));
    return [...(recent.isAll ? [0] : []), ...cuts, recent.count].map(verbatimLayout);
  }

  /** The turn before a cut, if it is one to cut into rather than to drop whole. */
  private turnToShorten(cut: number): Turn | undefined {
    const { recent } = this.situation;
    const { strategy, keepTurns } = this.options;
    if (strategy === 'window' || (strategy === 'summary' && keepTurns === 1)) return undefined;
    const turn = cut === 0 ? recent.tooFarBack : recent.turns[cut - 1];
    if (!turn || this.summaries?.isReplacedByClient(turn)) return undefined;
    const isLong = this.turnCuts.isLong(turn);
    const isKept =
      turn === recent.previous
        ? isLong || this.summaries !== undefined
        : isLong && strategy === 'hybrid' && this.source.summaries.spansIn(turn.turn).length > 0;
    return isKept ? turn : undefined;
  }

  /** The layouts that shorten one turn. They are the same whether it is the latest or not, so "continue" loses nothing. */
  private inside(long: LongTurn, cut: number): Layout[] {
    const {
      turnCuts,
      situation: { recent, latest, space },
    } = this;
    const { turn } = long;
    const base = this.summaries?.before(turn) ?? verbatimLayout(cut);
    const layoutOf = (shortened: TurnCut, share = 1): Layout => ({
      ...base,
      summaryTokens: Math.floor(share * base.summaryTokens),
      uncoveredTokens: Math.floor(share * base.uncoveredTokens),
      cut,
      shortened,
      reservedTokens: share === 1 && !shortened.squeezedTo ? turnCuts.reservedTokens : 0,
    });
    const isLatest = long === latest;
    const laterTokens = isLatest ? 0 : recent.tokensFrom(cut) + space.latestTokens / space.margin;
    const isLong = turnCuts.isLong(turn);
    const nextTurnTokens = Math.floor(nextTurnShare * space.roomTokens);
    const steps = isLong
      ? turnCuts.steps(long, laterTokens).map((step) => ({ ...layoutOf(step), nextTurnTokens }))
      : [];
    if (!isLatest && turn !== recent.previous) return steps;

    const newest = turnCuts.beforeNewest(long);
    const squeezed = (squeezedTo: number): Layout => layoutOf({ ...newest, squeezedTo });
    const asLatest = [
      ...steps,
      ...yieldingShares.map((share) => layoutOf(turnCuts.beforeNewest(long, share), share)),
      squeezed(1),
    ];
    if (isLatest) return asLatest;
    // Once the next turn has some length, or recall needs the room, the summaries no longer yield to this one.
    const isContinued =
      space.recallTokens === 0 && laterTokens * space.margin <= continuedShare * space.roomTokens;
    return [
      ...(isContinued ? asLatest : isLong ? [...steps, layoutOf(newest)] : []),
      ...(this.summaries ? previousShares.map(squeezed) : []),
    ];
  }
}
