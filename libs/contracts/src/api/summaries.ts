import { z } from 'zod';
import {
  conversationId,
  id,
  idempotencyKey,
  jsonObject,
  nextCursor,
  page,
  pastState,
  reason,
  revision,
  time,
  turnNumber,
  turnRange,
  words,
} from './fields.js';
import { conversationPath, type Operation } from './operation.js';

export const summaryRefSchema = z
  .object({ summaryId: id, summaryRevision: z.int().min(1) })
  .meta({ id: 'SummaryRef' });

const status = z.enum(['valid', 'invalid']);

const messageRange = {
  firstMessageId: z.string().optional().describe('Present if it covers only a span of messages in one turn.'),
  lastMessageId: z
    .string()
    .optional()
    .describe('The end of that span. Either message may have been retracted since.'),
};

const constraintSchema = z
  .object({
    quote: z.string(),
    turn: z.int(),
    role: z.string().optional().describe('Who said it, unless that was a user: system or assistant.'),
    speaker: z.string().optional().describe("The message's `name`."),
  })
  .meta({ id: 'Constraint' });

export const summarySchema = z
  .object({
    conversationId: z.string(),
    summaryId: z.string(),
    summaryRevision: z.int(),
    status,
    cause: z.string().optional().describe('command, repair, edit, rewind, redaction or retention.'),
    reason: z.string().optional().describe('Why it is invalid.'),
    causedBy: z.string().optional().describe('The summary at which the invalidation began.'),
    ...turnRange,
    ...messageRange,
    level: z.int().describe('0 for a leaf, and for the summary of one span.'),
    sourceHistoryRevision: z.int(),
    sourceHash: z.string(),
    inputs: z.array(summaryRefSchema),
    summarizerVersion: z.string(),
    text: z.string(),
    constraints: z.array(constraintSchema),
    facts: z.array(z.string()),
    decisions: z.array(z.string()),
    openQuestions: z.array(z.string()),
    tokens: z.int(),
    complete: z.boolean(),
    missingTurns: z.array(z.int()),
    erased: z.boolean().optional().describe('Its text went with an erasure.'),
    publishedAt: time,
  })
  .meta({ id: 'Summary' });

export const failureSchema = z
  .object({
    ...turnRange,
    ...messageRange,
    summaryId: z.string().optional(),
    code: z.string(),
    detail: z.string(),
    attempts: z.int(),
    failedAt: time,
    willRetry: z.boolean().describe('False where the summary waits for a command, as after a failed repair.'),
    retryAt: time.describe('The earliest time of the next attempt. It means nothing unless `willRetry`.'),
    repairId: z.string().optional().describe('The failed repair that left the summary invalid, to retry.'),
  })
  .meta({ id: 'SummarizerFailure' });

const summaryList = z.object({
  summaries: z.array(summarySchema),
  failures: z.array(failureSchema),
  nextCursor,
});

export const summaryPath = `${conversationPath}/summaries/{summaryId}`;

export const summaryOperations = {
  compact: {
    method: 'POST',
    path: `${conversationPath}/compact`,
    scope: 'write',
    summary: 'Do the background work that is due; `wait` answers when it is done or keeps failing',
    request: z.strictObject({ conversationId, wait: z.boolean().optional() }),
    response: summaryList.extend({ done: z.boolean().describe('No work is due.') }),
  },
  listSummaries: {
    method: 'GET',
    path: `${conversationPath}/summaries`,
    scope: 'read',
    summary: 'List summaries, each after those that it was built on',
    request: z.strictObject({ conversationId, status: status.optional(), ...pastState, ...page }),
    response: summaryList,
  },
  getSummary: {
    method: 'GET',
    path: summaryPath,
    scope: 'read',
    summary: 'Read a summary with all its revisions',
    request: z.strictObject({ conversationId, summaryId: id, ...pastState }),
    response: summarySchema.extend({ revisions: z.array(summarySchema), dependents: z.array(z.string()) }),
  },
  publishSummary: {
    method: 'POST',
    path: `${conversationPath}/summaries`,
    scope: 'write',
    summary: 'Publish a summary of your own',
    request: z.strictObject({
      conversationId,
      firstTurn: turnNumber,
      lastTurn: turnNumber,
      sourceHistoryRevision: revision.describe('The `historyRevision` at which the turns were read.'),
      text: words(200_000),
      summarizerVersion: words(200),
      inputs: z.array(summaryRefSchema).max(1000).optional(),
      idempotencyKey,
    }),
    response: summarySchema,
  },
  invalidateSummary: {
    method: 'POST',
    path: `${summaryPath}/invalidate`,
    scope: 'repair',
    summary: 'Keep a summary and its dependents out of prompts until they are rebuilt',
    request: z.strictObject({
      conversationId,
      summaryId: id,
      reason,
      expectedSummaryRevision: z
        .int()
        .min(1)
        .optional()
        .describe(
          'Refuse with `revision_conflict` if the summary is at another revision, or a command or a repair has invalidated it already.',
        ),
      idempotencyKey,
    }),
    response: z.object({ invalidated: z.array(z.string()) }),
  },
  upgradeSummaries: {
    method: 'POST',
    path: `${conversationPath}/upgrade`,
    scope: 'repair',
    summary: 'Rebuild every summary that another version of the summarizer made',
    request: z.strictObject({ conversationId, wait: z.boolean().optional() }),
    response: z.object({ summarizerVersion: z.string(), summaryIds: z.array(z.string()), done: z.boolean() }),
  },
  listSummarizers: {
    method: 'GET',
    path: '/v1/summarizers',
    scope: 'read',
    summary: 'Read the prompt, model and settings behind each `summarizerVersion`',
    request: z.strictObject({ countUse: z.boolean().optional().describe('Fill `inUse`.') }),
    response: z.object({
      current: z.string(),
      summarizers: z.array(
        z
          .object({
            summarizerVersion: z.string(),
            definition: jsonObject('Its prompt, model and settings.'),
          })
          .meta({ id: 'Summarizer' }),
      ),
      inUse: z
        .array(
          z
            .object({ summarizerVersion: z.string(), summaries: z.int(), conversations: z.int() })
            .meta({ id: 'SummarizerUse' }),
        )
        .describe(
          "With `countUse`: the versions of the tenant's valid summaries, clients' too, the most used first.",
        ),
    }),
  },
} as const satisfies Record<string, Operation>;
