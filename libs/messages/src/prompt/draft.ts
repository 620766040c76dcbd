import { exchangesOf } from '../render/exchanges.js';
import { renderOutsideTurns, type PromptItem } from '../render/items.js';
import { renderExchange, renderUncached, writeEntry } from '../render/render-exchange.js';
import { callsIn, type Entry, sameItems, textPart } from '../content/entry.js';
import type {
  AdjustmentKind,
  Mend,
  Rendering,
  SentMessage,
  Target,
  TurnMessage,
} from '../render/rendering.js';

/** Some pieces in a row, and those that were written in their place. */
type Rewrite = Readonly<{ kind: AdjustmentKind; from: readonly SentMessage[]; to: readonly SentMessage[] }>;

/** A prompt while it is put together. */
export class Draft {
  readonly pieces: SentMessage[];
  readonly mends: Mend[];
  tokens: number;
  /** The pieces after which a cache breakpoint was asked for. */
  breakpoints: number[];
  /** The pieces that come first and are the prompt's instructions. */
  instructionCount: number;
  hasReasoning: boolean;
  compaction: { readonly piece: SentMessage; readonly isFirst: boolean } | undefined;
  readonly #callIds = new Set<string>();
  readonly #prefix: Draft | undefined;
  /** By the last piece of each. A draft hands its own to its prefix, where the next draft finds them. */
  #rewrites = new Map<SentMessage, Rewrite>();
  readonly #earlierRewrites: ReadonlyMap<SentMessage, Rewrite> | undefined;
  /** The index after the last item's pieces. */
  #itemEnd: number;

  /** It starts with the items of `prefix`, and adds none to that draft. */
  constructor(
    readonly target: Target,
    prefix?: Draft,
  ) {
    this.pieces = prefix?.pieces.slice() ?? [];
    this.mends = prefix?.mends.slice() ?? [];
    this.tokens = prefix?.tokens ?? 0;
    this.breakpoints = prefix?.breakpoints.slice() ?? [];
    this.instructionCount = prefix?.instructionCount ?? 0;
    this.hasReasoning = prefix?.hasReasoning ?? false;
    this.compaction = prefix?.compaction;
    this.#prefix = prefix;
    this.#itemEnd = prefix ? prefix.#itemEnd : 0;
    if (!prefix) return;
    this.#earlierRewrites = prefix.#rewrites;
    prefix.#rewrites = this.#rewrites;
  }

  addItem(item: PromptItem, isLast: boolean): void {
    if (item.kind === 'turn') this.#addTurn(item.messages, isLast);
    else if (item.kind === 'note') this.#add(renderOutsideTurns(item, this.target));
    else this.#addInstructions(renderOutsideTurns(item, this.target));
    this.#itemEnd = item.kind === 'instructions' ? this.instructionCount : this.pieces.length;
    if (item.cacheBreakpoint) this.addBreakpoint();
  }

  /** Asks for a cache breakpoint after the last item. */
  addBreakpoint(): void {
    if (this.#itemEnd > 0) this.breakpoints.push(this.#itemEnd - 1);
  }

  /** Leaves `tokens` as it is. */
  insert(index: number, piece: SentMessage): void {
    this.pieces.splice(index, 0, piece);
    this.breakpoints = this.breakpoints.map((at) => (at >= index ? at + 1 : at));
  }

  /** Inserts words of Turnlog's own, which stand in for a message that the provider needs there. */
  addWords(index: number, role: 'user' | 'assistant', text: string, kind: AdjustmentKind): void {
    const [piece] = writeEntry({ role, parts: [textPart(text)] }, this.target);
    this.insert(index, piece!);
    this.tokens += piece!.tokens;
    this.mends.push({ kind });
  }

  /** Puts `pieces` in the place of those from `start` up to `end`. A breakpoint among those moves to the last. */
  replace(start: number, end: number, pieces: readonly SentMessage[]): void {
    for (const piece of this.pieces.splice(start, end - start, ...pieces)) this.tokens -= piece.tokens;
    for (const piece of pieces) this.tokens += piece.tokens;
    const growth = pieces.length - (end - start);
    this.breakpoints = this.breakpoints.map((at) => (at < start ? at : Math.max(at, end - 1) + growth));
  }

  /** Writes `entry` in the place of the pieces from `start` up to `end`. An empty entry only removes them. */
  rewrite(start: number, end: number, entry: Entry, kind: AdjustmentKind): void {
    const last = this.pieces[end - 1]!;
    this.replace(start, end, this.#write(entry, last));
    this.mends.push({ kind, messageId: last.messageId });
  }

  /** The same for an entry that depends on those pieces alone, so that the next prompt need not count it again. */
  rewriteFrom(
    start: number,
    end: number,
    entryOf: (pieces: SentMessage[]) => Entry,
    kind: AdjustmentKind,
  ): void {
    const from = this.pieces.slice(start, end);
    const last = from.at(-1)!;
    const known = this.#earlierRewrites?.get(last);
    const to =
      known?.kind === kind && sameItems(known.from, from) ? known.to : this.#write(entryOf(from), last);
    this.#rewrites.set(last, { kind, from, to });
    this.replace(start, end, to);
    this.mends.push({ kind, messageId: last.messageId });
  }

  #write(entry: Entry, { messageId }: SentMessage): SentMessage[] {
    return entry.parts.length === 0 ? [] : writeEntry(entry, this.target, { messageId });
  }

  #addInstructions({ pieces, tokens, mends }: Rendering): void {
    for (const piece of pieces) {
      if (piece.message.role !== 'system' || piece.isInPlace) this.pieces.push(piece);
      else this.insert(this.instructionCount++, piece);
    }
    this.tokens += tokens;
    this.mends.push(...mends);
  }

  #addTurn(messages: readonly TurnMessage[], isLastItem: boolean): void {
    const exchanges = exchangesOf(messages);
    let position = 0;
    for (const exchange of exchanges) {
      for (const stored of exchange) {
        if (stored !== messages[position++] && stored.message.role === 'tool') {
          this.mends.push({ kind: 'result_moved', messageId: stored.messageId });
        }
      }
      const known = renderExchange(exchange, this.target);
      const isLast = known.awaitsExecution && isLastItem && position === messages.length;
      this.#add(isLast || this.#collides(known) ? this.#renderHere(exchange, known, isLast) : known);
    }
  }

  /** `reusedCalls` misses the ids of calls that are answered within their own message, so they are checked here. */
  #collides({ callIds }: Rendering): boolean {
    return callIds.some((id) => this.#isTaken(id));
  }

  #isTaken(callId: string): boolean {
    return this.#callIds.has(callId) || (this.#prefix !== undefined && this.#prefix.#isTaken(callId));
  }

  #renderHere(exchange: readonly TurnMessage[], { callIds }: Rendering, isLast: boolean): Rendering {
    const heldIds = exchange.flatMap(({ message }) => callsIn(message)).map(({ id }) => id);
    const takenIds = [...heldIds, ...callIds].filter((id) => this.#isTaken(id));
    return renderUncached(exchange, this.target, { isLast, takenIds });
  }

  #add({ pieces, compaction, tokens, callIds, mends, hasReasoning }: Rendering): void {
    if (compaction) {
      if (this.compaction) {
        this.tokens -= this.compaction.piece.tokens;
        this.mends.push({ kind: 'compaction_dropped' });
      }
      this.compaction = { piece: compaction, isFirst: this.pieces.length === this.instructionCount };
    }
    this.tokens += tokens;
    this.hasReasoning ||= hasReasoning;
    for (const piece of pieces) this.pieces.push(piece);
    for (const id of callIds) this.#callIds.add(id);
    for (const mend of mends) this.mends.push(mend);
  }
}
