import type { JsonObject } from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import { placeCacheMarks } from './cache-marks.js';
import { Draft } from './draft.js';
import type { PromptItem } from '../render/items.js';
import { putInOrder } from './put-in-order.js';
import {
  type AdjustmentKind,
  type Mend,
  outsideTurns,
  type Report,
  type Target,
} from '../render/rendering.js';

// Recorded prompts are replayed through this folder, `render/` and the codecs' `write`, so their output is frozen. A new renderer
// in libs/context gets other bytes only by asking for them, through a new field of the request, an item, a stub or
// the model's rules.

/** What a provider adds to start the reply. */
const replyTokens = 3;

export interface PromptRequest extends Target {
  /** In the order of the prompt, instructions first. */
  readonly items: readonly PromptItem[];
  /** Items that come before those, and are already rendered for the same target. */
  readonly prefix?: { readonly draft: Draft; readonly cacheBreakpoint?: boolean };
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

/** Renders items as a valid request in the target format. The same request always gives the same bytes. */
export function renderPrompt(request: PromptRequest): RenderedPrompt {
  const { format, counter, items, tools, prefix } = request;
  const draft = new Draft(request, prefix?.draft);
  if (prefix?.cacheBreakpoint) draft.addBreakpoint();
  items.forEach((item, index) => draft.addItem(item, index === items.length - 1));
  putInOrder(draft, { hasTools: tools !== undefined });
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
