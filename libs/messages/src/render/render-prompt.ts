import type { JsonObject } from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import { placeCacheMarks } from './cache-marks.js';
import { exchangesOf } from './exchanges.js';
import { renderOutsideTurns, type PromptItem } from './items.js';
import { outsideTurns, renderUncached, renderExchange } from './render-exchange.js';
import { hasStrictRoles } from './rendering.js';
import type {
  AdjustmentKind,
  Mend,
  SentMessage,
  Rendering,
  Report,
  Target,
  TurnMessage,
} from './rendering.js';

// Recorded prompts are replayed through this folder and the codecs' `write`, so their output is frozen. A new renderer
// in libs/context gets other bytes only by asking for them, through a new field of the request, an item or a stub.

/** What a provider adds to start the reply. */
const replyTokens = 3;
const opening = '[The conversation begins.]';
const closing = '[Continue.]';

export interface PromptRequest extends Target {
  /** In the order of the prompt, instructions first. */
  readonly items: readonly PromptItem[];
  /** Tool definitions in the target's shape, as JSON text. They are counted, and the caller sends them. */
  readonly tools?: string;
  /** Whether anything before the thinking in this prompt differs from what that thinking was made under. */
  readonly prefixChanged?: boolean;
}

/** One kind of change that rendering made, how often, and to which message first. */
export interface Adjustment {
  readonly kind: AdjustmentKind;
  count: number;
  messageId?: number;
}

export interface RenderedPrompt {
  /** JSON texts. */
  readonly messages: readonly string[];
  /** The instructions as JSON text, in a format that keeps them beside its messages. */
  readonly system?: string;
  /** The whole prompt: its items, its tools and the frame around them. */
  readonly tokens: number;
  readonly adjustments: readonly Adjustment[];
  readonly providerOptions?: JsonObject;
}

/** What every prompt costs beside its items: the tools and the start of the reply. */
export function overheadOf({ counter, cache }: Target, tools?: string): number {
  return (
    Math.ceil(replyTokens * counter.margin) + (tools === undefined ? 0 : counter.countTools(tools, cache))
  );
}

function adjustmentsOf(mends: readonly Mend[]): Adjustment[] {
  const byKind = new Map<AdjustmentKind, Adjustment>();
  for (const { kind, messageId } of mends) {
    let adjustment = byKind.get(kind);
    if (!adjustment) byKind.set(kind, (adjustment = { kind, count: 0 }));
    adjustment.count++;
    if (messageId !== outsideTurns) adjustment.messageId ??= messageId;
  }
  return [...byKind.values()];
}

/** A prompt while it is put together. */
class Draft {
  readonly pieces: SentMessage[] = [];
  readonly mends: Mend[] = [];
  tokens = 0;
  /** The pieces after which a cache breakpoint was asked for. */
  breakpoints: number[] = [];
  instructionCount = 0;
  hasReasoning = false;
  compaction: { readonly piece: SentMessage; readonly isFirst: boolean } | undefined;
  readonly #callIds = new Set<string>();

  constructor(private readonly target: Target) {}

  addItem(item: PromptItem, isLast: boolean): void {
    if (item.kind === 'turn') this.#addTurn(item.messages, isLast);
    else if (item.kind === 'note') this.#add(renderOutsideTurns(item, this.target));
    else {
      const { pieces, tokens, mends } = renderOutsideTurns(item, this.target);
      for (const piece of pieces) this.insert(this.instructionCount++, piece);
      this.tokens += tokens;
      this.mends.push(...mends);
    }
    const end = item.kind === 'instructions' ? this.instructionCount : this.pieces.length;
    if (item.cacheBreakpoint && end > 0) this.breakpoints.push(end - 1);
  }

  insert(index: number, piece: SentMessage): void {
    this.pieces.splice(index, 0, piece);
    this.breakpoints = this.breakpoints.map((at) => (at >= index ? at + 1 : at));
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
      this.#add(isLast || this.#collides(known) ? this.#renderHere(exchange, isLast) : known);
    }
  }

  /** `reusedCalls` misses the ids of calls that are answered within their own message, so they are checked here. */
  #collides({ callIds }: Rendering): boolean {
    return callIds.some((id) => this.#callIds.has(id));
  }

  #renderHere(exchange: readonly TurnMessage[], isLast: boolean): Rendering {
    const held = exchange.flatMap(({ message }) => message.entries.flatMap(({ parts }) => parts));
    const takenIds = held.flatMap((part) =>
      part.kind === 'call' && this.#callIds.has(part.id) ? part.id : [],
    );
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

/** Gives the prompt a first and a last message that its provider takes. */
function frame(draft: Draft, target: Target): void {
  const { pieces, instructionCount, compaction, mends } = draft;
  const isStrict = hasStrictRoles(target);
  const add = (index: number, text: string, kind: AdjustmentKind): void => {
    const piece = renderOutsideTurns({ kind: 'note', text }, target).pieces[0]!;
    draft.insert(index, piece);
    mends.push({ kind });
    draft.tokens += piece.tokens;
  };

  if (compaction) {
    // Anthropic ignores or refuses whatever stands before a compaction block, pins and summaries too.
    draft.insert(instructionCount, compaction.piece);
    if (!compaction.isFirst) mends.push({ kind: 'compaction_moved' });
  } else if (isStrict ? pieces[instructionCount]?.message.role !== 'user' : pieces.length === 0) {
    add(instructionCount, opening, 'opening_added');
  }
  if (isStrict && pieces.at(-1)?.message.role === 'assistant') add(pieces.length, closing, 'closing_added');
}

/** Renders items as a valid request in the target format. The same request always gives the same bytes. */
export function renderPrompt(request: PromptRequest): RenderedPrompt {
  const { format, counter, items, tools } = request;
  const draft = new Draft(request);
  items.forEach((item, index) => draft.addItem(item, index === items.length - 1));
  frame(draft, request);
  const { pieces, mends } = draft;
  const codec = codecs[format];
  const report: Report = (kind) => void mends.push({ kind });
  if (codec.cacheMarks)
    placeCacheMarks(pieces, codec.cacheMarks, { wanted: draft.breakpoints, tools, report });

  const instructions = codec.writeSystem ? pieces.splice(0, draft.instructionCount) : [];
  const prefixChanged = request.prefixChanged === true || draft.compaction?.isFirst === false;
  const needsOptions = prefixChanged && counter.bindsThinking && draft.hasReasoning;
  return {
    messages: pieces.map(({ message }) => message.json),
    system: codec.writeSystem?.(instructions.map(({ message }) => message.entries[0]!)),
    tokens: draft.tokens + overheadOf(request, tools),
    adjustments: adjustmentsOf(mends),
    providerOptions: needsOptions ? codec.changedPrefixOptions : undefined,
  };
}
