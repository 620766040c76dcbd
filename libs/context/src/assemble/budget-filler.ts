import type { Turn } from '#conversation';
import type { SummaryBlock } from '../caches/known-sizes.js';
import { shares, type Layout } from '../plan/layouts.js';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { longTurn } from '../plan/recent-turns.js';
import { sum } from '../sum.js';
import { fitRecalled } from './fit-recalled.js';
import { fitSummaries, uncorrectedTurns } from './fit-summaries.js';
import type { TokenMeter, SentTurn } from './token-meter.js';
import { TurnShortener } from './shorten-turn.js';

/** In a tool loop, recall leaves the turn this share of the room to grow, or recall would shrink at every call. */
const loopShare = 0.25;

/** What fills the room that the instructions, tools, pins and documents leave. */
export interface Fill {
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
interface History {
  readonly layout: Layout;
  readonly summaries: SummaryBlock;
  readonly turns: readonly SentTurn[];
  readonly tokens: number;
}

function tokensOf(turns: readonly SentTurn[]): number {
  return sum(turns, ({ tokens }) => tokens);
}

/** Tries the layouts of a plan against the exact sizes of their content. */
export class BudgetFiller {
  private readonly recent: SentTurn[];
  /** The tokens of the recent turns from each index on. */
  private readonly tokensFrom: number[] = [0];

  constructor(
    private readonly plan: PromptPlan,
    private readonly meter: TokenMeter,
  ) {
    this.recent = plan.recent.map((turn) => meter.whole(turn));
    for (const { tokens } of this.recent.toReversed()) this.tokensFrom.push(this.tokensFrom.at(-1)! + tokens);
    this.tokensFrom.reverse();
  }

  /** The smallest fill that makes a prompt. It is the same at every budget. */
  least(): Fill {
    const { plan, meter } = this;
    const summaries = fitSummaries(meter, { ...plan.layouts.at(-1)!, summaryTokens: 0, ruleTokens: 0 });
    // A larger budget fetches more of the turn, which can join more messages to its newest exchange.
    const turns = plan.latest ? [new TurnShortener(meter, longTurn(plan.latest.turn, 0)).least()] : [];
    return { summaries, turns, recalled: [], hasOverflowed: true };
  }

  within(roomTokens: number): Fill | undefined {
    const { plan, meter } = this;
    if (!plan.latest) return this.least();
    const whole = plan.latest.skipped === 0 ? meter.whole(plan.latest.turn) : undefined;
    const history = whole && this.firstHistoryWithin(roomTokens - whole.tokens);
    if (history) {
      const firstMessageTokens = plan.loop && meter.messages(meter.messagesOf(whole.entries.slice(0, 1)));
      const hasOverflowed =
        firstMessageTokens !== undefined &&
        this.firstHistoryWithin(roomTokens - firstMessageTokens)?.layout !== history.layout;
      return this.fillWith(history, whole, { roomTokens, hasOverflowed });
    }

    const shortener = new TurnShortener(meter, plan.latest);
    const spare = roomTokens - shortener.least().tokens;
    const layout = plan.layouts.at(-1)!;
    const summaryTokens = Math.min(layout.summaryTokens, spare);
    const ruleTokens = Math.min(layout.ruleTokens, spare);
    const leastHistory = this.historyOf({ ...layout, summaryTokens, ruleTokens, uncovered: [] }, spare);
    const latest = leastHistory && shortener.within(roomTokens - leastHistory.tokens);
    return latest && this.fillWith(leastHistory, latest, { roomTokens, hasOverflowed: true });
  }

  private firstHistoryWithin(roomTokens: number): History | undefined {
    for (const layout of this.plan.layouts) {
      const history = this.historyOf(layout, roomTokens);
      if (history) return history;
    }
    return undefined;
  }

  private historyOf(layout: Layout, roomTokens: number): History | undefined {
    const { plan, meter } = this;
    const { cut, resultTokens } = layout;
    const stubbed =
      resultTokens === undefined
        ? undefined
        : plan.recent.slice(cut).map((turn) => meter.withStubbedResults(turn, resultTokens));
    const recentTokens = stubbed ? tokensOf(stubbed) : this.tokensFrom[cut]!;
    if (recentTokens > Math.min(roomTokens, layout.recentTokens)) return undefined;
    const turns: SentTurn[] = [];
    let left = layout.uncoveredTokens;
    for (const sent of layout.uncovered.map((turn) => meter.whole(turn))) {
      if (sent.tokens > left) continue;
      turns.push(sent);
      left -= sent.tokens;
    }
    if (layout.shortensPrevious && plan.previous) {
      const previous = new TurnShortener(meter, plan.previous).within(shares.previous * plan.roomTokens);
      if (!previous) return undefined;
      turns.push(previous);
    }
    const summaries = fitSummaries(meter, layout);
    const tokens = summaries.tokens + tokensOf(turns) + recentTokens;
    if (tokens > roomTokens) return undefined;
    return { layout, summaries, turns: turns.concat(stubbed ?? this.recent.slice(cut)), tokens };
  }

  private fillWith(
    history: History,
    latest: SentTurn,
    { roomTokens, hasOverflowed }: { roomTokens: number; hasOverflowed: boolean },
  ): Fill {
    const { plan } = this;
    const turns = [...history.turns, latest];
    if (plan.recalled.length === 0)
      return { summaries: history.summaries, turns, recalled: [], hasOverflowed };
    const sent = new Set(turns.map(({ turn }) => turn));
    const loopTokens = plan.target.counter.bindsThinking && plan.inputs.tools ? loopShare * roomTokens : 0;
    const hits = plan.recalled.filter(({ turn }) => !sent.has(turn));
    const spareTokens = roomTokens - history.tokens - Math.max(latest.tokens, loopTokens);
    return { ...this.recall(history, hits, spareTokens), turns, hasOverflowed };
  }

  /** A recalled rule needs its correction. Either the summaries fit that in, or the turn is withheld. */
  private recall(
    { layout, summaries }: History,
    hits: readonly Turn[],
    spareTokens: number,
  ): Pick<Fill, 'summaries' | 'recalled' | 'withheld'> {
    const { meter } = this;
    const recalled = fitRecalled(meter, hits, spareTokens);
    const chosen = new Set(recalled.map(({ turn }) => turn));
    const uncorrected = uncorrectedTurns(meter, layout, summaries, chosen);
    if (uncorrected.size === 0) return { summaries, recalled };

    const refitted = fitSummaries(meter, layout, uncorrected);
    const block = refitted.tokens - summaries.tokens <= spareTokens ? refitted : summaries;
    const misleading = uncorrectedTurns(meter, layout, block, chosen);
    const safe = hits.filter(({ turn }) => chosen.has(turn) && !misleading.has(turn));
    return {
      summaries: block,
      recalled: fitRecalled(meter, safe, spareTokens + summaries.tokens - block.tokens),
      withheld: misleading.size,
    };
  }
}
