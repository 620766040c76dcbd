import { toRuns } from '#conversation';
import { exchangesOf } from '#messages';
import type { LongTurn } from '../plan/recent-turns.js';
import type { MessageContent } from '../request.js';
import type { Treatment } from '../render/v1/render.js';
import type { StubRule } from '../selection/selection.js';
import { sum } from '../sum.js';
import type { Scale, SentTurn } from './token-meter.js';

type Exchange = readonly MessageContent[];
type Stub = Treatment['stub'];

/** Exchanges that are sent in the same way. */
interface Stretch {
  readonly exchanges: readonly Exchange[];
  readonly tokens: number;
  readonly stub?: Stub;
}

const olderStub: Stub = ['all', 40];
const leastStub: Stub = ['all', 0];
/** Of the room: what the newest exchanges may take whole, and how far their start moves at once. */
const wholeShare = 0.7;
const stepShare = 0.35;
/** Of the room: what a newest exchange that has to be stubbed may take, so that some older ones stay. */
const newestShare = 0.85;
const leastSearchedTokens = 16;

/** Fits one turn into less room than it needs. Its user message and its newest exchange always stay. */
export class TurnShortener {
  private readonly core: Exchange[];
  /** Those between the two of the core, oldest first. */
  private readonly older: Exchange[];

  constructor(
    private readonly scale: Scale,
    private readonly long: LongTurn,
  ) {
    const exchanges = exchangesOf(scale.messagesOf(long.entries));
    this.core = exchanges.filter((_, index) => index === 0 || index === exchanges.length - 1);
    this.older = exchanges.slice(1, -1);
  }

  least(): SentTurn {
    return this.sent([this.stretch(this.core, leastStub)]);
  }

  within(roomTokens: number): SentTurn | undefined {
    const { turn, skipped } = this.long;
    if (skipped === 0 && this.scale.whole(turn).tokens <= roomTokens) return this.scale.whole(turn);
    const core = this.fitCore(roomTokens);
    if (!core) return undefined;
    const start = this.startOfWhole(wholeShare * roomTokens - core.tokens, stepShare * roomTokens);
    const whole = this.stretch(this.older.slice(start));
    // A fixed allowance, so that the stubs change only when `start` moves.
    const allowance = Math.min((1 - wholeShare) * roomTokens, roomTokens - core.tokens - whole.tokens);
    return this.sent([core, whole, this.fitStubs(this.older.slice(0, start), allowance)]);
  }

  private fitCore(roomTokens: number): Stretch | undefined {
    const whole = this.stretch(this.core);
    if (whole.tokens <= roomTokens) return whole;
    for (const scope of ['results', 'attachments', 'all'] as const) {
      const least = this.stretch(this.core, [scope, 0]);
      if (least.tokens > roomTokens) continue;
      const spare = newestShare * (roomTokens - least.tokens);
      const storedSpare = spare / this.scale.plan.target.counter.margin;
      const messages = this.core.flat();
      const bulky = messages.filter(({ entry }) => entry.tokens > storedSpare / messages.length).length;
      for (let each = storedSpare / Math.max(1, bulky); each >= leastSearchedTokens; each *= 0.7) {
        const stubbed = this.stretch(this.core, [scope, Math.floor(each)]);
        if (stubbed.tokens <= roomTokens) return stubbed;
      }
      return least;
    }
    return undefined;
  }

  /** The earliest step of the turn's cumulative count from which the older exchanges fit whole. */
  private startOfWhole(roomTokens: number, stepTokens: number): number {
    const storedTokens = (exchange: Exchange = []): number => sum(exchange, ({ entry }) => entry.tokens);
    const stepOf = (offset: number): number =>
      Math.floor((offset * this.scale.plan.target.counter.margin) / stepTokens);
    let start = this.older.length;
    let offset = this.long.turn.tokens - storedTokens(this.core[1]);
    let tokens = 0;
    for (let index = start - 1; index >= 0; index--) {
      tokens += this.scale.messages(this.older[index]!);
      if (tokens > roomTokens) break;
      offset -= storedTokens(this.older[index]);
      if (index === 0 || stepOf(offset - storedTokens(this.older[index - 1])) < stepOf(offset)) start = index;
    }
    return start;
  }

  /** The newest that fit as stubs. What the user or the system said on the way goes ahead of them. */
  private fitStubs(exchanges: readonly Exchange[], roomTokens: number): Stretch {
    const kept = new Set<Exchange>();
    let tokens = 0;
    const keep = (exchange: Exchange): boolean => {
      const size = kept.has(exchange) ? 0 : this.scale.messages(exchange, olderStub);
      if (tokens + size > roomTokens) return false;
      tokens += size;
      kept.add(exchange);
      return true;
    };
    const newestFirst = exchanges.toReversed();
    newestFirst.filter(holdsOrders).every(keep);
    newestFirst.every(keep);
    return { exchanges: [...kept], tokens, stub: olderStub };
  }

  private stretch(exchanges: readonly Exchange[], stub?: Stub): Stretch {
    return { exchanges, tokens: sum(exchanges, (exchange) => this.scale.messages(exchange, stub)), stub };
  }

  private sent(stretches: readonly Stretch[]): SentTurn {
    const { turn, entries: fetched, skipped } = this.long;
    const revisionsOf = ({ exchanges }: Stretch): number[] =>
      exchanges.flat().map(({ entry }) => entry.revision);
    const kept = new Set(stretches.flatMap(revisionsOf));
    const entries = fetched.filter(({ revision }) => kept.has(revision));
    return {
      turn: turn.turn,
      entries,
      tokens: sum(stretches, ({ tokens }) => tokens),
      stubs: stretches.flatMap((own): StubRule[] =>
        own.stub && own.exchanges.length > 0 ? [[own.stub[0], own.stub[1], toRuns(revisionsOf(own))]] : [],
      ),
      droppedMessages: skipped + fetched.length - entries.length,
    };
  }
}

function holdsOrders(exchange: Exchange): boolean {
  return exchange.some(({ message }) =>
    message.passages.some(({ role }) => role === 'user' || role === 'system'),
  );
}
