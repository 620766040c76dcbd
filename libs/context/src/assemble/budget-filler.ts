import { hasNumber } from '#conversation';
import type { SummaryBlock } from '../caches/known-sizes.js';
import { type Layout, withinTokens } from '../plan/layouts.js';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { isInToolLoop, longTurn, type LongTurn } from '../plan/recent-turns.js';
import { sum } from '../sum.js';
import { type BorrowedNote, fitBorrowed, nothingBorrowed } from './fit-borrowed.js';
import { fitSummaries } from './fit-summaries.js';
import { fillRecall, nothingRecalled, type RecallBlock } from './recall-block.js';
import { TurnShortener } from './shorten-turn.js';
import type { TokenMeter, SentTurn } from './token-meter.js';

/** In a tool loop, recall leaves the turn this share of the room to grow, or recall would shrink at every call. */
const loopShare = 0.25;

/** What fills the room that the instructions, tools, pins and documents leave. */
export interface Fill {
  readonly summaries: SummaryBlock;
  /** Oldest first. */
  readonly turns: readonly SentTurn[];
  readonly recalled: RecallBlock;
  /** What is recalled from the user's other conversations. */
  readonly borrowed: BorrowedNote;
  /** Whether the latest turn has pushed out something that its first prompt held. */
  readonly hasOverflowed: boolean;
}

/** A layout with its content: all of a fill but recall. */
interface History {
  readonly layout: Layout;
  readonly summaries: SummaryBlock;
  readonly turns: readonly SentTurn[];
  readonly tokens: number;
}

const noRecall = { recalled: nothingRecalled, borrowed: nothingBorrowed };

function tokensOf(turns: readonly SentTurn[]): number {
  return sum(turns, ({ tokens }) => tokens);
}

/** The events of the messages that the turns hold in full. */
function revisionsInFull(turns: readonly SentTurn[]): Set<number> {
  const revisions = new Set<number>();
  for (const { entries, stubs } of turns) {
    for (const { revision } of entries)
      if (!stubs?.some((stub) => stub.scope === 'all' && hasNumber(stub.revisions, revision)))
        revisions.add(revision);
  }
  return revisions;
}

/** Tries the layouts of a plan against the exact sizes of their content. */
export class BudgetFiller {
  private readonly recent: SentTurn[];
  /** The tokens of the recent turns from each index on. */
  private readonly tokensFrom: number[] = [0];
  private readonly shorteners = new Map<LongTurn, TurnShortener>();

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
    const summaries = fitSummaries(meter, withinTokens(plan.layouts.at(-1)!, 0));
    // A larger budget fetches more of the turn, which can join more messages to its newest exchange.
    const turns = plan.latest ? [new TurnShortener(meter, longTurn(plan.latest.turn, 0)).least()] : [];
    return { summaries, turns, ...noRecall, hasOverflowed: true };
  }

  within(roomTokens: number): Fill | undefined {
    const { plan, meter } = this;
    if (!plan.latest)
      return { ...this.least(), borrowed: fitBorrowed(meter, [], this.recallRoom({}, roomTokens)) };
    const whole = plan.latest.skipped ? undefined : meter.whole(plan.latest.turn);
    const history =
      this.firstHistoryWithin(roomTokens, whole) ??
      (plan.isComplete ? this.tightest(plan.latest, roomTokens) : undefined);
    if (!history) return undefined;

    const { layout, summaries, turns } = history;
    this.noteChosen(layout);
    let hasOverflowed = layout.shortened?.long === plan.latest;
    if (plan.loop && whole && !hasOverflowed) {
      const opening = { ...whole, tokens: meter.messages(meter.messagesOf(whole.entries.slice(0, 1))) };
      hasOverflowed = this.firstHistoryWithin(roomTokens, opening)?.layout !== layout;
    }
    return { summaries, turns, ...this.recall(history, roomTokens), hasOverflowed };
  }

  private firstHistoryWithin(roomTokens: number, latest: SentTurn | undefined): History | undefined {
    for (const layout of this.plan.layouts) {
      const history = this.historyOf(layout, roomTokens - (layout.reservedTokens ?? 0), latest);
      if (history) return history;
      this.noteOverflow(layout);
    }
    return undefined;
  }

  private noteOverflow(layout: Layout): void {
    const { knownLayouts, amendedRevision, recent, target } = this.plan;
    if (!knownLayouts || layout.resultTokens !== undefined) return;
    const tokens =
      this.tokensFrom[layout.cut]! + (this.meter.known.block(layout, amendedRevision)?.tokens ?? 0);
    knownLayouts.keepOverflow(
      { layout, amendedRevision, counterKey: target.counter.key },
      recent.slice(layout.cut),
      tokens,
    );
  }

  private noteChosen(layout: Layout): void {
    const { knownLayouts, amendedRevision, target } = this.plan;
    // A block that was fitted without all of its summaries' text is not cached.
    const block = knownLayouts && this.meter.known.block(layout, amendedRevision);
    if (block) knownLayouts.keepChosen({ layout, amendedRevision, counterKey: target.counter.key }, block);
  }

  /** The last layout, with its summaries in whatever room the least of the latest turn leaves. */
  private tightest(latest: LongTurn, roomTokens: number): History | undefined {
    const spare = roomTokens - this.shortenerOf(latest).leastWithMarker().tokens;
    return this.historyOf({ ...withinTokens(this.plan.layouts.at(-1)!, spare), uncovered: [] }, roomTokens);
  }

  /** `latest` is the whole latest turn, where that was fetched. */
  private historyOf(layout: Layout, roomTokens: number, latest?: SentTurn): History | undefined {
    const { plan, meter } = this;
    const { cut, resultTokens, shortened, nextTurnTokens = 0 } = layout;
    const last = shortened?.long === plan.latest ? [] : latest && [latest];
    if (!last) return undefined;
    const stubbed =
      resultTokens === undefined
        ? undefined
        : plan.recent.slice(cut).map((turn) => meter.withStubbedResults(turn, resultTokens));
    const recentTokens = stubbed ? tokensOf(stubbed) : this.tokensFrom[cut]!;
    const laterTokens = recentTokens + tokensOf(last);
    if (recentTokens > layout.recentTokens || laterTokens > roomTokens) return undefined;

    const summaries = fitSummaries(meter, layout);
    const older = this.uncovered(layout);
    const olderTokens = summaries.tokens + tokensOf(older);
    const spare = roomTokens - olderTokens - Math.max(laterTokens, nextTurnTokens);
    if (spare < 0) return undefined;
    if (shortened) {
      const shortener = this.shortenerOf(shortened.long);
      const sent = shortened.squeezedTo
        ? shortener.squeezed(
            shortened,
            Math.min(shortened.squeezedTo * plan.roomTokens, roomTokens - olderTokens),
          )
        : shortener.at(shortened, spare);
      if (!sent || sent.tokens > spare) return undefined;
      older.push(sent);
    }
    const tokens = summaries.tokens + tokensOf(older) + laterTokens;
    return { layout, summaries, turns: [...older, ...(stubbed ?? this.recent.slice(cut)), ...last], tokens };
  }

  private uncovered({ uncovered, uncoveredTokens }: Layout): SentTurn[] {
    const turns: SentTurn[] = [];
    let left = uncoveredTokens;
    for (const sent of uncovered.map((turn) => this.meter.whole(turn))) {
      if (sent.tokens > left) continue;
      turns.push(sent);
      left -= sent.tokens;
    }
    return turns;
  }

  private shortenerOf(long: LongTurn): TurnShortener {
    if (!this.shorteners.has(long)) this.shorteners.set(long, new TurnShortener(this.meter, long));
    return this.shorteners.get(long)!;
  }

  private recall(
    { layout, summaries, turns, tokens }: History,
    roomTokens: number,
  ): Pick<Fill, 'recalled' | 'borrowed'> {
    const { plan, meter } = this;
    if (plan.recalled.length === 0 && !plan.borrowed?.hits.length) return noRecall;
    const sent = revisionsInFull(turns);
    const hits = plan.recalled.filter(({ revision }) => !sent.has(revision));
    const loopTokens = plan.target.counter.bindsThinking && plan.inputs.tools ? loopShare * roomTokens : 0;
    const spare = roomTokens - tokens - Math.max(0, loopTokens - turns.at(-1)!.tokens);
    const room = this.recallRoom(layout, spare);
    const borrowed = fitBorrowed(meter, hits, room);
    return {
      borrowed,
      recalled: fillRecall(meter, { layout, block: summaries }, hits, room - borrowed.tokens),
    };
  }

  /**
   * Recall comes before the latest turn, so each change to it loses the provider's cache of that whole turn. In a
   * tool loop it therefore gives way to the turn in a few large steps, and not a little at every call.
   */
  private recallRoom({ shortened, reservedTokens }: Partial<Layout>, spareTokens: number): number {
    const { latest, borrowed } = this.plan;
    const recallTokens = this.plan.recallTokens || (borrowed?.spareTokens ?? 0);
    if (!latest || !isInToolLoop(latest) || spareTokens <= 0) return Math.min(recallTokens, spareTokens);
    const mostTokens = (shortened && reservedTokens) || recallTokens;
    const halvings = Math.max(0, Math.ceil(Math.log2(mostTokens / spareTokens)));
    return Math.floor(mostTokens / 2 ** halvings);
  }
}
