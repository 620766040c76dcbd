import { z } from 'zod';
import { formats, strategies } from '#contracts';
import { fromRuns, runsSchema, type Runs, type Summary, type TurnRange } from '#conversation';
import { modelRulesSchema, tokenizers, type Stub } from '#messages';
import type { TextRanges } from '../request.js';
import { borrowingsSchema, packBorrowings } from './borrowings.js';

// Every prompt stores a selection unencrypted, so it holds no text, and its rows are stored as tuples to keep it small.

/** What stays of a summary that did not fit whole. */
export interface Excerpt {
  /** In hexadecimal, a bit for each line that stays. Renderer 1 has bits only for constraints. */
  readonly lineBits: string;
  /** For renderer 1: how many lines of prose stay. */
  readonly proseLines: number;
  /** The characters that stay of a free text. */
  readonly textLength: number;
}

export interface SelectedSummary extends TurnRange {
  readonly tokens: number;
  /** Of the event that published it. */
  readonly revision: number;
  readonly summaryId: number;
  readonly summaryRevision: number;
  readonly excerpt?: Excerpt;
  readonly span?: Summary['span'];
}

/** The messages that a prompt leaves out of a turn. A few between the first and the last may be in it. */
export type LeftOut = Readonly<{ turn: number; count: number; firstMessage: number; lastMessage: number }>;

/** What stays of a recalled message that does not go whole. */
export type SelectedPassages = Readonly<{ revision: number; ranges: TextRanges }>;

/** Consecutive turns. Their revisions are in the order of the prompt, which after an edit is not that of the log. */
export type TurnSpan = TurnRange & { readonly tokens: number; readonly revisions: Runs };

export type StubSize = Pick<Stub, 'scope' | 'maxTokens'>;
export type StubRule = StubSize & { readonly revisions: Runs };

/** How often one kind of change was made, and where first. */
export type AdjustmentCount = Readonly<{ kind: string; count: number; turn?: number; messageId?: number }>;

const int = z.int();
const pinRow = z.tuple([int, int]).transform(([pinId, tokens]) => ({ pinId, tokens }));
const excerptRow = z
  .tuple([z.string(), int, int])
  .transform(([lineBits, proseLines, textLength]) => ({ lineBits, proseLines, textLength }));
const messagesRow = z
  .tuple([int, int])
  .transform(([firstMessage, lastMessage]) => ({ firstMessage, lastMessage }));
const leftOutRow = z
  .tuple([int, int, int, int])
  .transform(([turn, count, firstMessage, lastMessage]) => ({ turn, count, firstMessage, lastMessage }));
const passagesRow = z.tuple([int, runsSchema]).transform(([revision, ranges]) => ({ revision, ranges }));
export const summaryRow = z
  .tuple([int, int, int, int, int, int, excerptRow.nullish(), messagesRow.optional()])
  .transform(([firstTurn, lastTurn, tokens, revision, summaryId, summaryRevision, excerpt, span]) => {
    return {
      firstTurn,
      lastTurn,
      tokens,
      revision,
      summaryId,
      summaryRevision,
      excerpt: excerpt ?? undefined,
      span,
    };
  });
const spanRow = z
  .tuple([int, int, int, runsSchema])
  .transform(([firstTurn, lastTurn, tokens, revisions]) => ({ firstTurn, lastTurn, tokens, revisions }));
const stubRow = z
  .tuple([z.enum(['results', 'attachments', 'all']), int, runsSchema])
  .transform(([scope, maxTokens, revisions]) => ({ scope, maxTokens, revisions }));
const adjustmentRow = z
  .tuple([z.string(), int, int.optional(), int.optional()])
  .transform(([kind, count, turn, messageId]) => ({ kind, count, turn, messageId }));

function rows<Row>(row: z.ZodType<Row>): z.ZodOptional<z.ZodType<readonly Row[]>> {
  return z.array(row).optional();
}

/** Reads what `packSelection` wrote. */
export const selectionSchema = z.object({
  renderer: int,
  strategy: z.enum(strategies),
  budget: int,
  format: z.enum(formats),
  model: z.string().optional(),
  tokenizer: z.enum(tokenizers).optional(),
  /** From renderer 4: the model's rules when the prompt was built. Absent where the request named no model and set none. */
  rules: modelRulesSchema.optional(),
  tokens: int,
  latestTurn: int,
  /** Without `revisions`, the instructions came with the request. */
  instructions: z.object({ tokens: int, revisions: runsSchema.optional() }).optional(),
  tools: z.literal(true).optional(),
  pins: rows(pinRow),
  summaries: rows<SelectedSummary>(summaryRow),
  /** Sent as messages. The last span ends with the latest turn. */
  turns: rows<TurnSpan>(spanRow),
  leftOut: rows<LeftOut>(leftOutRow),
  /** Messages that are left out, but whose changes of tools or effort the prompt makes. */
  carried: runsSchema.optional(),
  recalled: rows<TurnSpan>(spanRow),
  /** Present with `userMemory`. */
  borrowed: borrowingsSchema.optional(),
  /** Beside what was recalled: when the latest turn began. */
  latestSentAt: z.number().optional(),
  passages: rows<SelectedPassages>(passagesRow),
  /** Lines of summaries that correct what was recalled. Each row has the turn of its lines. */
  corrections: rows<SelectedSummary>(summaryRow),
  /** The tokens of each. */
  documents: rows(int),
  stubs: rows<StubRule>(stubRow),
  dropsOldReasoning: z.literal(true).optional(),
  cacheBreakpoints: z.literal(true).optional(),
  prefixChanged: z.literal(true).optional(),
  adjustments: rows<AdjustmentCount>(adjustmentRow),
  constraintsLeftOut: int.optional(),
});

/** All that was chosen for one prompt: enough to render it again, and to say what it held. */
export type Selection = z.infer<typeof selectionSchema>;

export function packSummary({
  firstTurn,
  lastTurn,
  tokens,
  revision,
  excerpt,
  span,
  ...ids
}: SelectedSummary): unknown[] {
  const row = [firstTurn, lastTurn, tokens, revision, ids.summaryId, ids.summaryRevision];
  const kept = excerpt && [excerpt.lineBits, excerpt.proseLines, excerpt.textLength];
  if (span) return [...row, kept ?? null, [span.firstMessage, span.lastMessage]];
  return kept ? [...row, kept] : row;
}

/** The stored form of a selection, to be written as JSON. */
export function packSelection(selection: Selection): object {
  const packSpan = (span: TurnSpan): unknown[] => [
    span.firstTurn,
    span.lastTurn,
    span.tokens,
    span.revisions,
  ];
  return {
    ...selection,
    pins: selection.pins?.map(({ pinId, tokens }) => [pinId, tokens]),
    summaries: selection.summaries?.map(packSummary),
    turns: selection.turns?.map(packSpan),
    leftOut: selection.leftOut?.map(({ turn, count, firstMessage, lastMessage }) => [
      turn,
      count,
      firstMessage,
      lastMessage,
    ]),
    recalled: selection.recalled?.map(packSpan),
    borrowed: selection.borrowed && packBorrowings(selection.borrowed),
    passages: selection.passages?.map(({ revision, ranges }) => [revision, ranges]),
    corrections: selection.corrections?.map(packSummary),
    stubs: selection.stubs?.map(({ scope, maxTokens, revisions }) => [scope, maxTokens, revisions]),
    adjustments: selection.adjustments?.map(({ kind, count, turn, messageId }) =>
      [kind, count, turn, messageId].filter((value) => value !== undefined),
    ),
  };
}

export function revisionsIn(spans: readonly TurnSpan[] = []): number[] {
  return fromRuns(spans.flatMap(({ revisions }) => revisions));
}

/** The events that published the summary revisions that the prompt carried. */
export function summaryRevisionsOf({ summaries = [], corrections = [] }: Selection): number[] {
  return [...new Set([...summaries, ...corrections].map(({ revision }) => revision))];
}

/** Changes when the cut moves, between turns or inside one. */
export function cutOf({ turns, leftOut }: Selection): string {
  return `${turns?.[0]?.firstTurn ?? 0} ${leftOut?.at(-1)?.lastMessage ?? 0}`;
}

/** The events whose content the prompt was made from. */
export function revisionsOf(selection: Selection): number[] {
  return fromRuns(selection.instructions?.revisions ?? []).concat(
    (selection.pins ?? []).map(({ pinId }) => pinId),
    summaryRevisionsOf(selection),
    revisionsIn(selection.turns),
    revisionsIn(selection.recalled),
    fromRuns(selection.carried ?? []),
  );
}
