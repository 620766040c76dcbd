import { opensExchange, type Turn } from '#conversation';
import type { SummaryAllowance } from '../caches/known-sizes.js';
import type { PromptSource } from '../request.js';
import { finerCover, spansBefore } from './finer-cover.js';
import { noAllowance, overfetch, type SpaceEstimate, type TurnCut } from './layouts.js';
import { longTurn, type LongTurn } from './recent-turns.js';

/** Shares of the room, where a turn does not fit whole. The newest exchanges get all that is left. */
const shares = {
  workLog: 0.2,
  stubs: 0.12,
  /** How far the borders move at once. Each move misses the provider's cache once. */
  step: 0.35,
  /** What the turn leaves to recall. */
  recall: 0.25,
} as const;

/**
 * The ways to cut inside a turn, from the earliest. Like a cut between turns, each is at a multiple of a step in a
 * cumulative token count. So it stays where it is while the turn grows, and when later turns follow.
 */
export class TurnCuts {
  readonly reservedTokens: number;
  private readonly roomTokens: number;

  constructor(
    private readonly source: PromptSource,
    private readonly space: SpaceEstimate,
    private readonly sendsSummaries: boolean,
  ) {
    this.reservedTokens = Math.min(space.recallTokens, Math.floor(shares.recall * space.roomTokens));
    this.roomTokens = space.roomTokens - this.reservedTokens;
  }

  /** Whether a turn is a tool loop of more than one step. */
  isLong({ tokens, messages }: Turn): boolean {
    return tokens * this.space.margin > shares.step * this.roomTokens && messages.length > 3;
  }

  /** The messages of a turn that a prompt could hold. */
  reach(turn: Turn): LongTurn {
    return longTurn(turn, (overfetch * this.space.roomTokens) / this.space.margin);
  }

  /** The cuts at each step that could fit beside `laterTokens` of stored tokens. */
  steps(long: LongTurn, laterTokens: number): TurnCut[] {
    const { entries, turn, skipped } = long;
    const stepTokens = Math.max(1, (shares.step * this.roomTokens) / this.space.margin);
    const mostTokens = (overfetch * this.roomTokens) / this.space.margin - laterTokens;
    const starts: { messageId: number; step: number }[] = [];
    let tokens = 0;
    for (let index = entries.length - 1; index > 0; index--) {
      const entry = entries[index]!;
      tokens += entry.tokens;
      if (!opensExchange(entry, entries[index - 1]!)) continue;
      const step = Math.floor((turn.tokens - tokens) / stepTokens);
      starts.push({ messageId: entry.messageId, step });
      if (tokens > mostTokens) break;
    }
    const isFromStart = !skipped && tokens <= mostTokens;
    // The earliest that was reached is the first of its step only where nothing comes before it.
    const firsts = starts.filter(({ step }, index) =>
      starts[index + 1] ? starts[index + 1]!.step < step : isFromStart && step > 0,
    );
    return firsts.reverse().map(({ messageId }) => this.at(long, messageId));
  }

  /** The cut that keeps only the newest exchange whole, with a share of the usual room for what comes before. */
  beforeNewest(long: LongTurn, share = 1): TurnCut {
    const { entries } = long;
    const newest = entries.findLast((entry, index) => index > 0 && opensExchange(entry, entries[index - 1]!));
    const cut = this.at(long, newest?.messageId ?? Infinity);
    const workLog = { ...cut.workLog, summaryTokens: Math.floor(share * cut.workLog.summaryTokens) };
    return { ...cut, workLog, stubTokens: Math.floor(share * cut.stubTokens) };
  }

  private at(long: LongTurn, wholeFrom: number): TurnCut {
    const stubTokens = Math.floor(shares.stubs * this.roomTokens);
    // Without a work log, its room goes to more stubs.
    const workLog = this.sendsSummaries ? this.workLog(long.turn.turn, wholeFrom) : noAllowance;
    const logTokens = workLog.summaries.length === 0 ? Math.floor(shares.workLog * this.roomTokens) : 0;
    return { long, wholeFrom, workLog, stubTokens: stubTokens + logTokens };
  }

  private workLog(turn: number, wholeFrom: number): SummaryAllowance {
    const { source, space } = this;
    const summaryTokens = Math.floor(shares.workLog * this.roomTokens);
    // A turn's work log is made while the turn goes on, so even a prompt with a frozen prefix must see it.
    const room = { roomTokens: summaryTokens / space.margin, asOfRevision: Infinity };
    const summaries = finerCover(source, spansBefore(source, turn, wholeFrom), room);
    return {
      summaries,
      summaryTokens,
      ruleTokens: summaryTokens,
      preferenceTokens: 0,
      requiredTokens: 2 * summaryTokens,
    };
  }
}
