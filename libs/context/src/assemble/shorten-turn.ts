import { toRuns } from '#conversation';
import { exchangesOf } from '#messages';
import type { SummaryBlock } from '../caches/known-sizes.js';
import { type TurnCut, withinTokens } from '../plan/layouts.js';
import type { LongTurn } from '../plan/recent-turns.js';
import { leftOutNote } from '../render/v2/summary-wording.js';
import type { MessageContent } from '../request.js';
import type { LeftOut, StubSize } from '../selection/selection.js';
import { sum } from '../sum.js';
import { fitSummaries, noSummaries } from './fit-summaries.js';
import type { TokenMeter, SentTurn } from './token-meter.js';

type Exchange = readonly MessageContent[];

/** Exchanges that are sent in the same way. */
interface ExchangeGroup {
  readonly exchanges: readonly Exchange[];
  readonly tokens: number;
  readonly stub?: StubSize;
}

const olderStub: StubSize = { scope: 'all', maxTokens: 60 };
const leastStub: StubSize = { scope: 'all', maxTokens: 0 };

/** The share of the room that the newest exchange may take when it is stubbed, so that some older ones stay. */
const newestShare = 0.85;
const leastStubTokens = 16;

/** Fits one turn into less room than it needs. Its opening message and its newest exchange always stay. */
export class TurnShortener {
  /** The first exchange and the newest. */
  private readonly ends: Exchange[];
  /** The exchanges between those, oldest first. */
  private readonly between: Exchange[];

  constructor(
    private readonly meter: TokenMeter,
    private readonly long: LongTurn,
  ) {
    const exchanges = exchangesOf(meter.messagesOf(long.entries));
    this.ends = exchanges.filter((_, index) => index === 0 || index === exchanges.length - 1);
    this.between = exchanges.slice(1, -1);
  }

  /** The smallest that the turn can be. It has no room even to say what is left out. */
  least(): SentTurn {
    const marked = this.leastWithMarker();
    return { ...marked, tokens: marked.tokens - this.markerTokens(marked.leftOut), leftOut: undefined };
  }

  leastWithMarker(): SentTurn {
    return this.sent([this.group(this.ends, leastStub)]);
  }

  /** The turn as it is cut, if that is within `roomTokens`. */
  at({ wholeFrom, workLog, stubTokens }: TurnCut, roomTokens: number): SentTurn | undefined {
    const isWhole = ([first]: Exchange): boolean => first!.entry.messageId >= wholeFrom;
    const whole = this.group([...this.ends, ...this.between.filter(isWhole)]);
    if (whole.tokens > roomTokens) return undefined;
    const older = this.between.filter((exchange) => !isWhole(exchange));
    const sent = this.sent([whole, this.fitStubs(older, stubTokens)], fitSummaries(this.meter, workLog));
    return sent.tokens <= roomTokens ? sent : undefined;
  }

  /** The turn with its newest exchange cut to fit. The work log takes at most half of what the least leaves. */
  squeezed({ workLog, stubTokens }: TurnCut, roomTokens: number): SentTurn | undefined {
    const least = this.leastWithMarker();
    const markerTokens = this.markerTokens(least.leftOut);
    const most = Math.max(0, Math.floor((roomTokens - least.tokens) / 2));
    const log = fitSummaries(this.meter, withinTokens(workLog, most));
    const left = roomTokens - markerTokens - log.tokens;
    const ends = this.fitEnds(left);
    return (
      ends && this.sent([ends, this.fitStubs(this.between, Math.min(stubTokens, left - ends.tokens))], log)
    );
  }

  private fitEnds(roomTokens: number): ExchangeGroup | undefined {
    const whole = this.group(this.ends);
    if (whole.tokens <= roomTokens) return whole;
    for (const scope of ['results', 'attachments', 'all'] as const) {
      const least = this.group(this.ends, { scope, maxTokens: 0 });
      if (least.tokens > roomTokens) continue;
      const spare = newestShare * (roomTokens - least.tokens);
      const storedSpare = spare / this.meter.plan.target.counter.margin;
      const messages = this.ends.flat();
      const bulky = messages.filter(({ entry }) => entry.tokens > storedSpare / messages.length).length;
      for (let each = storedSpare / Math.max(1, bulky); each >= leastStubTokens; each *= 0.7) {
        const stubbed = this.group(this.ends, { scope, maxTokens: Math.floor(each) });
        if (stubbed.tokens <= roomTokens) return stubbed;
      }
      // Any size above 0 keeps a call's short arguments, such as its path.
      const short = this.group(this.ends, { scope, maxTokens: 1 });
      return short.tokens <= roomTokens ? short : least;
    }
    return undefined;
  }

  /** The newest exchanges that fit as stubs. Those with text from the user or the system are chosen first. */
  private fitStubs(exchanges: readonly Exchange[], roomTokens: number): ExchangeGroup {
    const kept = new Set<Exchange>();
    let tokens = 0;
    const keep = (exchange: Exchange): boolean => {
      const size = kept.has(exchange) ? 0 : this.meter.messages(exchange, olderStub);
      if (tokens + size > roomTokens) return false;
      tokens += size;
      kept.add(exchange);
      return true;
    };
    const newestFirst = exchanges.toReversed();
    newestFirst.filter(hasUserOrSystemText).every(keep);
    newestFirst.every(keep);
    return { exchanges: [...kept], tokens, stub: olderStub };
  }

  private group(exchanges: readonly Exchange[], stub?: StubSize): ExchangeGroup {
    return { exchanges, tokens: sum(exchanges, (exchange) => this.meter.messages(exchange, stub)), stub };
  }

  private sent(groups: readonly ExchangeGroup[], workLog: SummaryBlock = noSummaries): SentTurn {
    const { turn, entries: fetched, skipped } = this.long;
    const revisionsOf = ({ exchanges }: ExchangeGroup): number[] =>
      exchanges.flat().map(({ entry }) => entry.revision);
    const kept = new Set(groups.flatMap(revisionsOf));
    const dropped = fetched.filter(({ revision }) => !kept.has(revision));
    const count = (skipped?.count ?? 0) + dropped.length;
    const leftOut =
      count === 0
        ? undefined
        : {
            turn: turn.turn,
            count,
            firstMessage: skipped?.firstMessage ?? dropped[0]!.messageId,
            lastMessage: dropped.at(-1)?.messageId ?? skipped!.lastMessage,
          };
    const stubbed = groups.filter(({ stub, exchanges }) => stub && exchanges.length > 0);
    return {
      turn: turn.turn,
      entries: fetched.filter(({ revision }) => kept.has(revision)),
      tokens: sum(groups, ({ tokens }) => tokens) + workLog.tokens + this.markerTokens(leftOut),
      stubs: stubbed.map((group) => ({ ...group.stub!, revisions: toRuns(revisionsOf(group)) })),
      droppedMessages: count,
      leftOut,
      workLog,
    };
  }

  private markerTokens(leftOut: LeftOut | undefined): number {
    return leftOut ? this.meter.note(leftOutNote(leftOut, this.meter.plan.tag)) : 0;
  }
}

function hasUserOrSystemText(exchange: Exchange): boolean {
  const passages = exchange.flatMap(({ message }) => message.passages);
  return passages.some(({ role }) => role === 'user' || role === 'system');
}
