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
      new Covers(source, knownCovers, { firstCut, lastCut: recent.latest.turn, asOfRevision: revision });
    const current = coversAsOf(Infinity);
    const covers = asOfRevision === Infinity ? current : coversAsOf(asOfRevision);
    this.summaries = new SummaryLayouts(source.transcript, recent, covers, current, space);
  }

  all(): Layout[] {
    const { recent, latest } = this.situation;
    const betweenTurns = this.betweenTurns();
    const layouts = [...betweenTurns];
    for (const [cut, turn] of this.turnsToShorten()) {
      // Each comes after the layouts that hold its turn whole, and before those that leave it out.
      const next = betweenTurns.find((layout) => layout.cut >= cut)!;
      layouts.splice(layouts.indexOf(next), 0, ...this.inside(this.turnCuts.reach(turn), cut));
    }
    // A tool loop is shortened before it takes all of recall's room, which would come back once it is shortened.
    const reservedTokens = isInToolLoop(latest) ? this.turnCuts.reservedTokens : 0;
    const whole = reservedTokens > 0 ? layouts.map((layout) => ({ ...layout, reservedTokens })) : layouts;
    return [...whole, ...this.inside(latest, recent.count)];
  }

  private betweenTurns(): Layout[] {
    const { recent, space } = this.situation;
    const { strategy, keepTurns } = this.options;
    if (this.summaries)
      return strategy === 'summary' ? this.summaries.summary(keepTurns) : this.summaries.hybrid();
    if (strategy === 'window') return recent.offsets.map((_, cut) => verbatimLayout(cut));
    const cuts = cutsToTry(recent, steppedCuts(recent, (stepShare * space.roomTokens) / space.margin));
    return [...(recent.isAll ? [0] : []), ...cuts, recent.count].map(verbatimLayout);
  }

  /** The earlier turns that are cut into rather than dropped whole, each by the cut that follows it. */
  private turnsToShorten(): [cut: number, turn: Turn][] {
    const { recent } = this.situation;
    const { strategy, keepTurns } = this.options;
    if (strategy === 'window' || (strategy === 'summary' && keepTurns === 1)) return [];
    return [recent.tooFarBack, ...recent.turns].flatMap((turn, cut) => {
      if (!turn || this.summaries?.isReplacedByClient(turn)) return [];
      const isLong = this.turnCuts.isLong(turn);
      const isKept =
        turn === recent.previous
          ? isLong || this.summaries !== undefined
          : isLong && strategy === 'hybrid' && this.source.summaries.spansIn(turn.turn).length > 0;
      return isKept ? [[cut, turn] as [number, Turn]] : [];
    });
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
