import { toRuns } from '#conversation';
import { exchangesOf } from '#messages';
import type { LongTurn } from '../plan/recent-turns.js';
import type { MessageContent } from '../request.js';
import type { StubSize } from '../selection/selection.js';
import { sum } from '../sum.js';
import type { TokenMeter, SentTurn } from './token-meter.js';

type Exchange = readonly MessageContent[];

/** Exchanges that are sent in the same way. */
interface ExchangeGroup {
  readonly exchanges: readonly Exchange[];
  readonly tokens: number;
  readonly stub?: StubSize;
}

const olderStub: StubSize = { scope: 'all', maxTokens: 40 };
const leastStub: StubSize = { scope: 'all', maxTokens: 0 };
/** Shares of the room: what the newest exchanges may take whole, and how far their start moves at once. */
const wholeShare = 0.7;
const stepShare = 0.35;
/** The share of the room that the newest exchange may take when it is stubbed, so that some older ones stay. */
const newestShare = 0.85;
const leastStubTokens = 16;

/** Fits one turn into less room than it needs. Its user message and its newest exchange always stay. */
export class TurnShortener {
  /** The first exchange and the newest. */
  private readonly ends: Exchange[];
  /** The exchanges between those, oldest first. */
  private readonly older: Exchange[];

  constructor(
    private readonly meter: TokenMeter,
    private readonly long: LongTurn,
  ) {
    const exchanges = exchangesOf(meter.messagesOf(long.entries));
    this.ends = exchanges.filter((_, index) => index === 0 || index === exchanges.length - 1);
    this.older = exchanges.slice(1, -1);
  }

  least(): SentTurn {
    return this.sent([this.group(this.ends, leastStub)]);
  }

  within(roomTokens: number): SentTurn | undefined {
    const { turn, skipped } = this.long;
    if (skipped === 0 && this.meter.whole(turn).tokens <= roomTokens) return this.meter.whole(turn);
    const ends = this.fitEnds(roomTokens);
    if (!ends) return undefined;
    const start = this.startOfWhole(wholeShare * roomTokens - ends.tokens, stepShare * roomTokens);
    const whole = this.group(this.older.slice(start));
    // A fixed allowance, so that the stubs change only when `start` moves.
    const allowance = Math.min((1 - wholeShare) * roomTokens, roomTokens - ends.tokens - whole.tokens);
    return this.sent([ends, whole, this.fitStubs(this.older.slice(0, start), allowance)]);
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
      return least;
    }
    return undefined;
  }

  /** The index from which the older exchanges fit whole. It moves in steps, so the provider's cache holds between. */
  private startOfWhole(roomTokens: number, stepTokens: number): number {
    const storedTokens = (exchange: Exchange = []): number => sum(exchange, ({ entry }) => entry.tokens);
    const stepOf = (offset: number): number =>
      Math.floor((offset * this.meter.plan.target.counter.margin) / stepTokens);
    let start = this.older.length;
    let offset = this.long.turn.tokens - storedTokens(this.ends[1]);
    let tokens = 0;
    for (let index = start - 1; index >= 0; index--) {
      tokens += this.meter.messages(this.older[index]!);
      if (tokens > roomTokens) break;
      offset -= storedTokens(this.older[index]);
      if (index === 0 || stepOf(offset - storedTokens(this.older[index - 1])) < stepOf(offset)) start = index;
    }
    return start;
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

  private sent(groups: readonly ExchangeGroup[]): SentTurn {
    const { turn, entries: fetched, skipped } = this.long;
    const revisionsOf = ({ exchanges }: ExchangeGroup): number[] =>
      exchanges.flat().map(({ entry }) => entry.revision);
    const kept = new Set(groups.flatMap(revisionsOf));
    const entries = fetched.filter(({ revision }) => kept.has(revision));
    const stubbed = groups.filter(({ stub, exchanges }) => stub && exchanges.length > 0);
    return {
      turn: turn.turn,
      entries,
      tokens: sum(groups, ({ tokens }) => tokens),
      stubs: stubbed.map((group) => ({ ...group.stub!, revisions: toRuns(revisionsOf(group)) })),
      droppedMessages: skipped + fetched.length - entries.length,
    };
  }
}

function hasUserOrSystemText(exchange: Exchange): boolean {
  const passages = exchange.flatMap(({ message }) => message.passages);
  return passages.some(({ role }) => role === 'user' || role === 'system');
}
