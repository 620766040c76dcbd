import { z } from 'zod';
import { formats, strategies } from '#contracts';
import { fromRuns, runsSchema, type Runs } from '#conversation';
import { tokenizers } from '#messages';

// Every prompt stores one of these in clear, so it holds no text, and its rows are tuples to keep it small.

const int = z.int();

/** What stays of a summary that did not fit whole. */
const excerptSchema = z.tuple([
  z.string().describe('In hexadecimal, a bit for each constraint that stays.'),
  int.describe('Lines of prose.'),
  int.describe('Characters of free text.'),
]);

export type Excerpt = readonly [constraintBits: string, proseLines: number, textLength: number];

export type SummaryNote = readonly [
  firstTurn: number,
  lastTurn: number,
  tokens: number,
  revision: number,
  summaryId: number,
  summaryRevision: number,
  excerpt?: Excerpt,
];

/** Consecutive turns. The runs are in the order of the prompt, which an edit makes differ from that of the log. */
export type Span = readonly [firstTurn: number, lastTurn: number, tokens: number, revisions: Runs];

const stubScopes = ['results', 'attachments', 'all'] as const;
export type StubRule = readonly [scope: (typeof stubScopes)[number], maxTokens: number, revisions: Runs];

export type Adjusted = readonly [kind: string, count: number, turn?: number, messageId?: number];

function rows<Row>(row: z.ZodType<Row>): z.ZodOptional<z.ZodType<readonly Row[]>> {
  const list: z.ZodType<readonly Row[]> = z.array(row);
  return list.optional();
}

const spans = rows<Span>(z.tuple([int, int, int, runsSchema]));

export const selectionSchema = z.object({
  renderer: int,
  strategy: z.enum(strategies),
  budget: int,
  format: z.enum(formats),
  model: z.string().optional(),
  tokenizer: z.enum(tokenizers).optional(),
  tokens: int,
  latestTurn: int,
  /** Without `revisions`, they came with the request. */
  instructions: z.object({ tokens: int, revisions: runsSchema.optional() }).optional(),
  tools: z.literal(true).optional(),
  pins: rows<readonly [pinId: number, tokens: number]>(z.tuple([int, int])),
  summaries: rows<SummaryNote>(z.tuple([int, int, int, int, int, int, excerptSchema.optional()])),
  /** Sent as messages. The last span ends with the latest turn. */
  turns: spans,
  recalled: spans,
  /** The tokens of each. */
  documents: rows(int),
  stubs: rows<StubRule>(z.tuple([z.enum(stubScopes), int, runsSchema])),
  dropsOldReasoning: z.literal(true).optional(),
  cacheBreakpoints: z.literal(true).optional(),
  prefixChanged: z.literal(true).optional(),
  adjustments: rows<Adjusted>(z.tuple([z.string(), int, int.optional(), int.optional()])),
  constraintsLeftOut: int.optional(),
});

/** All that was chosen for one prompt: enough to render it again, and to say what it held. */
export type Selection = z.infer<typeof selectionSchema>;

/** Adds a number to runs that keep the order of adding. */
export function extendRuns(runs: Runs, next: number): void {
  const last = runs.at(-1);
  if (last?.[1] === next - 1) last[1] = next;
  else runs.push([next, next]);
}

export function revisionsIn(spans: readonly Span[] = []): number[] {
  return fromRuns(spans.flatMap(([, , , revisions]) => revisions));
}

/** The events that published the summary revisions that the prompt carried. */
export function summaryRevisionsOf({ summaries = [] }: Selection): number[] {
  return summaries.map(([, , , revision]) => revision);
}

/** The events whose content the prompt was made from. */
export function revisionsOf(selection: Selection): number[] {
  return [
    ...fromRuns(selection.instructions?.revisions ?? []),
    ...(selection.pins ?? []).map(([pinId]) => pinId),
    ...summaryRevisionsOf(selection),
    ...revisionsIn(selection.turns),
    ...revisionsIn(selection.recalled),
  ];
}
