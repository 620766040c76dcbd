import type { Transcript, Turn } from '#conversation';
import type { PromptOptions } from '../request.js';
import type { Covers, UsableSummary } from './cover.js';
import { seamCuts, shrinkingCuts, steppedCuts } from './cuts.js';
import type { RecentTurns } from './recent-turns.js';

/** Shares of the room, which is the budget less the instructions, tools and pins. */
export const shares = {
  summaries: 0.4,
  /** Old turns whose summary is invalid or missing. */
  uncovered: 0.25,
  recall: 0.8,
  /** Beside recall, the turns that no summary covers yet. */
  unsummarized: 0.3,
  /** The turn before the latest, where it has to be shortened. */
  previous: 0.3,
} as const;

/** Of the room for turns: how far the cut moves at once, and how far it goes back to meet a summary. */
const stepShare = 0.6;
const seamStepShare = 0.5;
const reachShare = 0.75;
/** Allowances change in steps of this share, so that a small change elsewhere leaves the summaries as they are. */
const grainShare = 1 / 8;
/** A summary with less than this says nothing. */
const leastSummaryTokens = 40;
const leastSummaries = 24;

/** One way to fill a prompt up to its latest turn. Sizes are in the model's tokens. */
export interface Layout {
  /** The recent turns from this index on go verbatim, if they are within `recentTokens`. */
  readonly cut: number;
  readonly recentTokens: number;
  readonly summaries: readonly UsableSummary[];
  readonly summaryTokens: number;
  /** Summaries may take this much where their hard rules need it. */
  readonly ruleTokens: number;
  readonly uncovered: readonly Turn[];
  readonly uncoveredTokens: number;
  /** Whether the turn before the latest goes in shortened. */
  readonly shortensPrevious?: boolean;
}

export interface Space {
  readonly roomTokens: number;
  /** The model's tokens for each stored one. */
  readonly margin: number;
  readonly latestTokens: number;
  readonly documentTokens: number;
  readonly recallTokens: number;
}

export function verbatimLayout(cut: number): Layout {
  const none = { summaries: [], summaryTokens: 0, ruleTokens: 0, uncovered: [], uncoveredTokens: 0 };
  return { cut, recentTokens: Infinity, ...none };
}

/** Distinct and ascending, then ever fewer turns for when the next step would leave only the latest. */
function ladder(recent: RecentTurns, cuts: readonly number[]): number[] {
  const steps = [...new Set(cuts)].filter((cut) => cut < recent.count).sort((a, b) => a - b);
  return [...steps, ...shrinkingCuts(recent, 3, 0.5).filter((cut) => cut > (steps.at(-1) ?? -1))];
}

export function trimLayouts(recent: RecentTurns, { roomTokens, margin }: Space): Layout[] {
  const cuts = ladder(recent, steppedCuts(recent, (stepShare * roomTokens) / margin));
  return [...cuts, recent.count].map(verbatimLayout);
}

export function windowLayouts(recent: RecentTurns): Layout[] {
  return recent.offsets.map((_, cut) => verbatimLayout(cut));
}

function halved(layout: Layout): Layout {
  const half = (tokens: number): number => Math.floor(tokens / 2);
  return {
    ...layout,
    summaryTokens: half(layout.summaryTokens),
    ruleTokens: half(layout.ruleTokens),
    uncoveredTokens: half(layout.uncoveredTokens),
  };
}

/** The layouts of the strategies that send summaries. */
export class SummaryLayouts {
  /** Where the turns start that no summary covers yet, unless that is out of reach. */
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
    const offset = recent.offsetOf(seam.isCovered ? recent.latest.turn : seam.turn);
    this.frontier = offset < recent.offsets[0]! ? -1 : recent.indexAt(offset);
    this.steadyTokens = space.roomTokens - this.inGrains(space.documentTokens + space.recallTokens);
  }

  of({ strategy, keepTurns }: PromptOptions): Layout[] {
    const { recent, frontier } = this;
    const cuts = strategy === 'summary' ? this.lastTurnCuts(keepTurns) : this.hybridCuts();
    const layouts = cuts.flatMap((cut) => {
      const layout = this.at(cut);
      const widened = strategy === 'summary' ? this.widened(layout) : [];
      // A later cut would lose turns without a trace, so the summaries give way first.
      return [...widened, layout, ...(cut === frontier ? [halved(layout)] : [])];
    });
    const latestOnly = this.at(recent.count);
    const keepsPrevious = strategy === 'hybrid' || keepTurns > 1 || frontier < recent.count;
    if (keepsPrevious) layouts.push({ ...latestOnly, shortensPrevious: true });
    return [...layouts, latestOnly, halved(latestOnly)];
  }

  private hybridCuts(): number[] {
    const { recent, covers, frontier } = this;
    const storedTokens = this.space.roomTokens / this.space.margin;
    const besideSummaries = storedTokens * (1 - shares.summaries);
    const seams = seamCuts(recent, covers, {
      stepTokens: seamStepShare * besideSummaries,
      reachTokens: reachShare * besideSummaries,
    });
    const hasSummaries = covers.before(recent.latest.turn).length > 0;
    const steps = steppedCuts(recent, stepShare * (hasSummaries ? besideSummaries : storedTokens));
    return ladder(recent, [...seams, ...steps.filter((cut) => cut > frontier)]);
  }

  private lastTurnCuts(keepTurns: number): number[] {
    const { recent, frontier } = this;
    const cuts = shrinkingCuts(recent, keepTurns - 1, 0.8);
    const leavesGap = frontier >= 0 && frontier < (cuts[0] ?? recent.count);
    return leavesGap ? [frontier, ...cuts] : cuts;
  }

  private at(cut: number): Layout {
    const { roomTokens, recallTokens, margin } = this.space;
    const cover = this.covers.before(this.recent.turnAt(cut));
    const summaryTokens = Math.floor(shares.summaries * this.steadyTokens);
    const uncoveredTokens = Math.floor(shares.uncovered * this.steadyTokens);
    const isNeeded = cut === this.frontier || cut === this.recent.count - 1;
    const besideRecall = roomTokens - recallTokens - (cover.length > 0 ? summaryTokens : 0);
    const neededTokens = isNeeded ? shares.unsummarized * roomTokens : 0;
    return {
      cut,
      recentTokens: recallTokens === 0 ? Infinity : Math.max(besideRecall, neededTokens),
      summaries: this.thinned(cover),
      summaryTokens,
      ruleTokens: recallTokens === 0 ? 0 : Math.floor(shares.summaries * roomTokens),
      uncovered: this.uncovered(cover, uncoveredTokens / margin),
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
