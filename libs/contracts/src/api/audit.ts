import { z } from 'zod';
import { conversationSchema } from './conversations.js';
import {
  conversationId,
  expectedHistoryRevision,
  id,
  instant,
  jsonObject,
  jsonValue,
  loose,
  nextCursor,
  page,
  reason,
  revision,
  time,
  userId,
  words,
} from './fields.js';
import { memorySchema } from './memory-schema.js';
import { conversationPath, type Operation } from './operation.js';
import { pinSchema } from './prompts.js';
import { summarySchema } from './summaries.js';
import { turnSchema } from './turns.js';

export const eventSchema = z
  .object({
    revision: z.int(),
    type: z.string(),
    recordedAt: time,
    actor: z.string(),
    hash: z.string(),
    data: jsonObject('Its structure, with its text under `content` unless that is `erased`.'),
  })
  .meta({ id: 'Event' });

const fromRevision = revision.optional().describe('The first revision wanted.');
const headHash = z.string().regex(/^[0-9a-f]{64}$/i, 'expected 64 hexadecimal digits');

export const verdictSchema = z
  .object({
    ok: z.boolean(),
    events: z.int(),
    headHash: z.string().describe('Keep it elsewhere, to detect a truncation or a rewrite later.'),
    receipts: z.int(),
    receiptsHeadHash: z.string(),
    firstBadEvent: z
      .object({ stream: z.enum(['events', 'receipts']), revision: z.int(), problem: z.string() })
      .meta({ id: 'BadEvent' })
      .optional(),
  })
  .meta({ id: 'Verdict' });

export const erasureSchema = z
  .object({
    erasureId: z.string(),
    status: z.enum(['running', 'succeeded']),
    conversations: z.int().describe('How many it is to erase.'),
    erased: z.int(),
    requestedAt: time,
  })
  .meta({ id: 'Erasure' });

const runs = z.array(z.object({ first: z.int(), last: z.int() }).meta({ id: 'Run' }));

/** Ids only, so the list can be kept beside backups for as long as they are. */
export const erasedSchema = z
  .object({
    tenant: z.string(),
    streamId: z.int(),
    streamName: z.string(),
    kind: z.enum(['deletion', 'redaction']),
    erasedAt: time,
    actor: z.string().optional().describe('Who asked for it. Absent from what an earlier release listed.'),
    revisions: runs.describe('The events that lost their text.'),
    receiptRevisions: runs,
    receiptsRecordedBy: time
      .optional()
      .describe('The time of the last of those receipts, where a wrong clock put it after `erasedAt`.'),
  })
  .meta({ id: 'Erased' });

export const erasedCountsSchema = z
  .object({
    messages: z.int(),
    instructions: z.int().describe("The conversation's own, and those that came with a recorded prompt."),
    pins: z.int(),
    summaries: z.int(),
    metadata: z.int(),
    reasons: z.int().describe('What repairs, invalidations, failures and earlier redactions said.'),
    tools: z.int().describe('The tool definitions of a recorded prompt.'),
    documents: z.int().describe('The documents of a recorded prompt, which count as one.'),
    memories: z.int().optional().describe('Asserted memories. Absent for none.'),
  })
  .meta({
    id: 'ErasedCounts',
    description:
      'The texts that were erased or masked, each version counted. All are 0 where nothing matched.',
  });

const promptInputSchema = z
  .object({
    kind: z.enum(['instructions', 'tools', 'documents']),
    recordedAt: time,
    actor: z.string(),
    content: jsonValue('That field of the request.'),
  })
  .meta({ id: 'PromptInput' });

export const auditOperations = {
  listEvents: {
    method: 'GET',
    path: `${conversationPath}/events`,
    scope: 'audit',
    summary: 'List the events',
    request: z.strictObject({ conversationId, fromRevision, ...page }),
    response: z.object({ events: z.array(eventSchema), nextCursor }),
  },
  followEvents: {
    method: 'GET',
    path: `${conversationPath}/events/follow`,
    scope: 'audit',
    summary: 'Stream the events, past and future; resumes after `Last-Event-ID`',
    request: z.strictObject({
      conversationId,
      fromRevision,
      live: z.boolean().optional().describe('False ends at the present.'),
    }),
    streams: 'events',
    response: eventSchema,
  },
  verify: {
    method: 'GET',
    path: `${conversationPath}/verify`,
    scope: 'audit',
    summary: 'Check the hash chains and the keys',
    request: z.strictObject({
      conversationId,
      headHash: headHash.optional().describe('An earlier head that must still be in the chain.'),
      receiptsHeadHash: headHash.optional(),
    }),
    response: verdictSchema,
  },
  exportConversation: {
    method: 'GET',
    path: `${conversationPath}/export`,
    scope: 'audit',
    summary: 'Export the whole log as an archive that can be verified with no server',
    request: z.strictObject({ conversationId }),
    streams: 'lines',
    response: jsonObject('One line of the archive.'),
  },
  importArchive: {
    method: 'POST',
    path: `${conversationPath}/import`,
    scope: 'admin',
    summary: 'Import an archive whole, under the id that it was exported with',
    request: z.strictObject({ conversationId }),
    takesLines: true,
    response: verdictSchema,
  },
  redact: {
    method: 'POST',
    path: `${conversationPath}/redact`,
    scope: 'erase',
    summary: 'Erase whole turns, or a text wherever it occurs',
    request: z.strictObject({
      conversationId,
      reason,
      turns: z.array(revision).min(1).max(100_000).optional().describe('Turn 0 is the instructions.'),
      text: words(100_000).optional(),
      loose,
      expectedHistoryRevision,
    }),
    response: z.object({
      historyRevision: z.int(),
      redactedTurns: z.array(z.int()),
      invalidated: z.array(z.string()),
      erased: erasedCountsSchema,
    }),
  },
  deleteConversation: {
    method: 'DELETE',
    path: conversationPath,
    scope: 'erase',
    summary: 'Erase a conversation',
    request: z.strictObject({ conversationId }),
    response: z.object({ deleted: z.boolean() }),
  },
  deleteUser: {
    method: 'DELETE',
    path: '/v1/users/{userId}',
    scope: 'erase',
    summary: "Erase all of one user's conversations and memories",
    request: z.strictObject({ userId }),
    response: erasureSchema,
  },
  getErasure: {
    method: 'GET',
    path: '/v1/erasures/{erasureId}',
    scope: 'erase',
    summary: "Read the progress of a user's erasure",
    request: z.strictObject({ erasureId: id }),
    response: erasureSchema,
  },
  listErasures: {
    method: 'GET',
    path: '/v1/erasures',
    scope: 'erase',
    summary: 'List the deletions and redactions, by id only, to apply them again after a restore',
    request: z.strictObject({ since: instant.optional() }),
    streams: 'lines',
    response: erasedSchema,
  },
  applyErasures: {
    method: 'POST',
    path: '/v1/erasures',
    scope: 'erase',
    summary: 'Apply a list of erasures to a restored store; a masked message loses its whole turn',
    request: z.strictObject({}),
    takesLines: true,
    response: z.object({
      applied: z.int(),
      skipped: z.int().describe('Applied already, or of something that this store does not hold.'),
    }),
  },
  exportUser: {
    method: 'GET',
    path: '/v1/users/{userId}/export',
    scope: 'audit',
    summary: 'Export all that is held about one user, a page of conversations at a time',
    request: z.strictObject({
      userId,
      ...page,
      split: z.boolean().optional().describe('Give a conversation of over 8 MiB in several entries.'),
    }),
    response: z.object({
      userId: z.string(),
      conversations: z.array(
        conversationSchema
          .extend({
            turns: z.array(turnSchema),
            pins: z.array(pinSchema),
            summaries: z.array(summarySchema),
            events: z.array(eventSchema),
            promptInputs: z
              .array(promptInputSchema)
              .describe('What came with its recorded prompts, oldest first.'),
            hasMore: z
              .boolean()
              .optional()
              .describe('With `split`: it is too large for a page, and goes on in the next one.'),
            continued: z
              .boolean()
              .optional()
              .describe(
                'Its lists go on from the entry before. Only the first has `title`, `metadata` and `instructions`.',
              ),
          })
          .meta({ id: 'ExportedConversation' }),
      ),
      memories: z.array(memorySchema).optional().describe('On the first page, if the user has any.'),
      memoryEvents: z
        .array(eventSchema)
        .optional()
        .describe(
          'On the first page: the log of the memories that were asserted and forgotten, if any were.',
        ),
      nextCursor,
    }),
  },
} as const satisfies Record<string, Operation>;
