import { z } from 'zod';
import { sweepActions } from '../vocabulary.js';
import { id, idempotencyKey, instant, nextCursor, page, reason, time, turnRange, words } from './fields.js';
import type { Operation } from './operation.js';

const action = z.enum(sweepActions);

const sweepSchema = z
  .object({
    sweepId: z.string(),
    status: z
      .enum(['running', 'succeeded', 'incomplete', 'failed', 'cancelled'])
      .describe('`incomplete` and `failed` mean that it went through all, and that those counts are not 0.'),
    action,
    reason: z.string(),
    summarizerVersion: z.string().optional(),
    text: z.string().optional().describe('Erased when the sweep ends.'),
    hasText: z.boolean().describe('It was given a `text`.'),
    since: time.optional(),
    until: time.optional(),
    includeReplaced: z.boolean(),
    conversations: z.int().describe('Those in which it has found a summary.'),
    summaries: z.int().describe('Those that match.'),
    dependents: z.int().describe('The other summaries that were built on them.'),
    affectedPrompts: z.int().describe('The recorded prompts that carried any of the two.'),
    incomplete: z.int().describe('The conversations whose repair lacked some of its source turns.'),
    failed: z.int().describe('The conversations whose repair failed, or whose log is damaged.'),
    examined: z.int().describe('How many of the `candidates` it has been through.'),
    candidates: z
      .int()
      .optional()
      .describe('The conversations that may hold a match. Absent until it knows.'),
    actor: z.string(),
    startedAt: time,
    endedAt: time.optional(),
  })
  .meta({ id: 'Sweep' });

const sweptSummarySchema = z
  .object({
    summaryId: z.string(),
    summaryRevision: z.int(),
    summarizerVersion: z.string(),
    ...turnRange,
    status: z.enum(['valid', 'invalid', 'replaced']).describe('Of this revision, now.'),
  })
  .meta({ id: 'SweptSummary' });

const findingSchema = z
  .object({
    conversationId: z
      .string()
      .optional()
      .describe('Absent if it is deleted or unreadable. So are its lists.'),
    stream: z.string().describe("As the server's log names the conversation."),
    summaries: z.array(sweptSummarySchema),
    dependents: z.array(sweptSummarySchema),
    affectedPrompts: z.int(),
    receiptIds: z.array(z.string()).describe('The newest 100 of those prompts.'),
    repairId: z.string().optional().describe('For `rebuild`.'),
    problem: z.enum(['incomplete', 'failed', 'damaged']).optional(),
  })
  .meta({ id: 'Finding' });

const sweepId = id;
const wait = z.boolean().optional().describe('Answer when the sweep has ended, or after 15 minutes.');
const sweepPath = '/v1/sweeps/{sweepId}';

export const sweepOperations = {
  startSweep: {
    method: 'POST',
    path: '/v1/sweeps',
    scope: 'repair',
    summary:
      "Find the tenant's summaries that pass every given filter, and report, invalidate or rebuild them",
    request: z.strictObject({
      summarizerVersion: words(200).optional(),
      text: words(1000).optional().describe('In any letter case and spacing. It needs the scope `read` too.'),
      since: instant
        .optional()
        .describe('Written at this ISO 8601 time or later. Without an offset it is UTC.'),
      until: instant.optional().describe('Written at this time or earlier.'),
      action,
      reason,
      includeReplaced: z
        .boolean()
        .optional()
        .describe('For a report: also the revisions that were replaced.'),
      wait,
      idempotencyKey,
    }),
    response: sweepSchema,
  },
  listSweeps: {
    method: 'GET',
    path: '/v1/sweeps',
    scope: 'read',
    summary: 'List sweeps, newest first',
    request: z.strictObject({ ...page }),
    response: z.object({ sweeps: z.array(sweepSchema), nextCursor }),
  },
  getSweep: {
    method: 'GET',
    path: sweepPath,
    scope: 'read',
    summary: 'Read the progress of a sweep',
    request: z.strictObject({ sweepId, wait }),
    response: sweepSchema,
  },
  listFindings: {
    method: 'GET',
    path: `${sweepPath}/findings`,
    scope: 'read',
    summary: 'List what a sweep has found, by conversation',
    request: z.strictObject({ sweepId, ...page }),
    response: z.object({ findings: z.array(findingSchema), nextCursor }),
  },
  cancelSweep: {
    method: 'POST',
    path: `${sweepPath}/cancel`,
    scope: 'repair',
    summary: 'Stop a sweep; what it has changed stays changed',
    request: z.strictObject({ sweepId }),
    response: sweepSchema,
  },
} as const satisfies Record<string, Operation>;
