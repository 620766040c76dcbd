import { z } from 'zod';
import { formats, strategies } from '#contracts';
import { fromRuns, runsSchema, type Runs, type TurnRange } from '#conversation';
import { tokenizers, type Stub } from '#messages';

// Every prompt stores a selection unencrypted, so it holds no text, and its rows are stored as tuples to keep it small.

/** What stays of a summary that did not fit whole. */
export interface Excerpt {
  /** In hexadecimal, a bit for each constraint that stays. */
  readonly constraintBits: string;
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
}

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
  .transform(([constraintBits, proseLines, textLength]) => ({ constraintBits, proseLines, textLength }));
const summaryRow = z
  .tuple([int, int, int, int, int, int, excerptRow.optional()])
  .transform(([firstTurn, lastTurn, tokens, revision, summaryId, summaryRevision, excerpt]) => {
    return { firstTurn, lastTurn, tokens, revision, summaryId, summaryRevision, excerpt };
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
  tokens: int,
  latestTurn: int,
  /** Without `revisions`, the instructions came with the request. */
  instructions: z.object({ tokens: int, revisions: runsSchema.optional() }).optional(),
  tools: z.literal(true).optional(),
  pins: rows(pinRow),
  summaries: rows<SelectedSummary>(summaryRow),
  /** Sent as messages. The last span ends with the latest turn. */
  turns: rows<TurnSpan>(spanRow),
  recalled: rows<TurnSpan>(spanRow),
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

function packSummary({ firstTurn, lastTurn, tokens, revision, excerpt, ...ids }: SelectedSummary): unknown[] {
  const row = [firstTurn, lastTurn, tokens, revision, ids.summaryId, ids.summaryRevision];
  return excerpt ? [...row, [excerpt.constraintBits, excerpt.proseLines, excerpt.textLength]] : row;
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
    recalled: selection.recalled?.map(packSpan),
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
export function summaryRevisionsOf({ summaries = [] }: Selection): number[] {
  return summaries.map(({ revision }) => revision);
}

/** The events whose content the prompt was made from. */
export function revisionsOf(selection: Selection): number[] {
  return [
    ...fromRuns(selection.instructions?.revisions ?? []),
    ...(selection.pins ?? []).map(({ pinId }) => pinId),
    ...summaryRevisionsOf(selection),
    ...revisionsIn(selection.turns),
    ...revisionsIn(selection.recalled),
  ];
}
