import type { Turn } from '#conversation';
import type { SummaryBlock } from '../caches/known-sizes.js';
import { shares, type Layout } from '../plan/layouts.js';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { longTurn } from '../plan/recent-turns.js';
import { sum } from '../sum.js';
import { fitRecalled } from './fit-recalled.js';
import { fitSummaries, uncorrectedTurns } from './fit-summaries.js';
import type { Scale, SentTurn } from './token-meter.js';
import { TurnShortener } from './shorten-turn.js';

/** In a tool loop recall leaves the turn this share of the room to grow into, or it would shrink at every step. */
const loopShare = 0.25;

/** All of a prompt that is a matter of choice. */
export interface Filling {
  readonly summaries: SummaryBlock;
  /** Oldest first. */
  readonly turns: readonly SentTurn[];
  readonly recalled: readonly SentTurn[];
  /** Hits that are not recalled, because the corrections of their rules had no room. */
  readonly withheld?: number;
  /** Whether the latest turn has pushed out something that its first prompt held. */
  readonly hasOverflowed: boolean;
}

/** What comes before the latest turn. */
interface Past {
  readonly layout: Layout;
  readonly summaries: SummaryBlock;
  readonly turns: readonly SentTurn[];
  readonly tokens: number;
}

function tokensOf(turns: readonly SentTurn[]): number {
  return sum(turns, ({ tokens }) => tokens);
}

/** Tries the layouts of a plan against the exact sizes of their content. */
export class Filler {
  private readonly recent: SentTurn[];
  /** The tokens of the recent turns from each index on. */
  private readonly tails: number[] = [0];

  constructor(
    private readonly plan: PromptPlan,
    private readonly scale: Scale,
  ) {
    this.recent = plan.recent.map((turn) => scale.whole(turn));
    for (const { tokens } of this.recent.toReversed()) this.tails.push(this.tails.at(-1)! + tokens);
    this.tails.reverse();
  }

  /** What no prompt can do without. It is the same at every budget. */
  least(): Filling {
    const { plan, scale } = this;
    const summaries = fitSummaries(scale, { ...plan.layouts.at(-1)!, summaryTokens: 0, ruleTokens: 0 });
    // A larger budget fetches more of the turn, which can join more messages to its newest exchange.
    const turns = plan.latest ? [new TurnShortener(scale, longTurn(plan.latest.turn, 0)).least()] : [];
    return { summaries, turns, recalled: [], hasOverflowed: true };
  }

  within(roomTokens: number): Filling | undefined {
    const { plan, scale } = this;
    if (!plan.latest) return this.least();
    const whole = plan.latest.skipped === 0 ? scale.whole(plan.latest.turn) : undefined;
    const past = whole && this.firstPast(roomTokens - whole.tokens);
    if (past) {
      const opening = plan.loop && scale.messages(scale.messagesOf(whole.entries.slice(0, 1)));
      const hasOverflowed =
        opening !== undefined && this.firstPast(roomTokens - opening)?.layout !== past.layout;
      return this.filling(past, whole, { roomTokens, hasOverflowed });
    }

    const shortener = new TurnShortener(scale, plan.latest);
    const spare = roomTokens - shortener.least().tokens;
    const layout = plan.layouts.at(-1)!;
    const summaryTokens = Math.min(layout.summaryTokens, spare);
    const ruleTokens = Math.min(layout.ruleTokens, spare);
    const little = this.pastOf({ ...layout, summaryTokens, ruleTokens, uncovered: [] }, spare);
    const latest = little && shortener.within(roomTokens - little.tokens);
    return latest && this.filling(little, latest, { roomTokens, hasOverflowed: true });
  }

  private firstPast(roomTokens: number): Past | undefined {
    for (const layout of this.plan.layouts) {
      const past = this.pastOf(layout, roomTokens);
      if (past) return past;
    }
    return undefined;
  }

  private pastOf(layout: Layout, roomTokens: number): Past | undefined {
    const { plan, scale } = this;
    const { cut, resultTokens } = layout;
    const stubbed =
      resultTokens === undefined
        ? undefined
        : plan.recent.slice(cut).map((turn) => scale.withStubbedResults(turn, resultTokens));
    const tail = stubbed ? tokensOf(stubbed) : this.tails[cut]!;
    if (tail > Math.min(roomTokens, layout.recentTokens)) return undefined;
    const turns: SentTurn[] = [];
    let left = layout.uncoveredTokens;
    for (const sent of layout.uncovered.map((turn) => scale.whole(turn))) {
      if (sent.tokens > left) continue;
      turns.push(sent);
      left -= sent.tokens;
    }
    if (layout.shortensPrevious && plan.previous) {
      const previous = new TurnShortener(scale, plan.previous).within(shares.previous * plan.roomTokens);
      if (!previous) return undefined;
      turns.push(previous);
    }
    const summaries = fitSummaries(scale, layout);
    const tokens = summaries.tokens + tokensOf(turns) + tail;
    if (tokens > roomTokens) return undefined;
    return { layout, summaries, turns: turns.concat(stubbed ?? this.recent.slice(cut)), tokens };
  }

  private filling(
    past: Past,
    latest: SentTurn,
    { roomTokens, hasOverflowed }: { roomTokens: number; hasOverflowed: boolean },
  ): Filling {
    const { plan, scale } = this;
    const turns = [...past.turns, latest];
    if (plan.recalled.length === 0) return { summaries: past.summaries, turns, recalled: [], hasOverflowed };
    const sent = new Set(turns.map(({ turn }) => turn));
    const forLoop = scale.plan.target.counter.bindsThinking && plan.inputs.tools ? loopShare * roomTokens : 0;
    const hits = plan.recalled.filter(({ turn }) => !sent.has(turn));
    const spareTokens = roomTokens - past.tokens - Math.max(latest.tokens, forLoop);
    return { ...this.recall(past, hits, spareTokens), turns, hasOverflowed };
  }

  /** A recalled rule must not stand without its correction: the summaries make room for that, or the turn goes. */
  private recall(
    { layout, summaries }: Past,
    hits: readonly Turn[],
    spareTokens: number,
  ): Pick<Filling, 'summaries' | 'recalled' | 'withheld'> {
    const { scale } = this;
    const recalled = fitRecalled(scale, hits, spareTokens);
    const chosen = new Set(recalled.map(({ turn }) => turn));
    const uncorrected = uncorrectedTurns(scale, layout, summaries, chosen);
    if (uncorrected.size === 0) return { summaries, recalled };

    const refitted = fitSummaries(scale, layout, uncorrected);
    const block = refitted.tokens - summaries.tokens <= spareTokens ? refitted : summaries;
    const misleading = uncorrectedTurns(scale, layout, block, chosen);
    const safe = hits.filter(({ turn }) => chosen.has(turn) && !misleading.has(turn));
    return {
      summaries: block,
      recalled: fitRecalled(scale, safe, spareTokens + summaries.tokens - block.tokens),
      withheld: misleading.size,
    };
  }
}
