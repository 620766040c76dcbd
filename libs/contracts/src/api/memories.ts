import { z } from 'zod';
import { erasedCountsSchema, verdictSchema } from './audit.js';
import {
  conversationId,
  id,
  idempotencyKey,
  jsonObject,
  loose,
  nextCursor,
  page,
  reason,
  time,
  userId,
  words,
} from './fields.js';
import { memorySchema, memoryStatuses } from './memory-schema.js';
import type { Operation } from './operation.js';

const userPath = '/v1/users/{userId}';
const memoriesPath = `${userPath}/memories`;

export const memoryOperations = {
  listMemories: {
    method: 'GET',
    path: memoriesPath,
    scope: 'read',
    summary: 'List what is remembered of a user, newest first',
    request: z.strictObject({ userId, status: z.enum(memoryStatuses).optional(), ...page }),
    response: z.object({ memories: z.array(memorySchema), nextCursor }),
  },
  addMemory: {
    method: 'POST',
    path: memoriesPath,
    scope: 'write',
    summary: 'Assert a memory, or with `supersedes` correct one',
    request: z.strictObject({
      userId,
      text: words(2000),
      supersedes: id.optional().describe('The `memoryId` of the memory that it corrects.'),
      conversationId: conversationId
        .optional()
        .describe(
          'Where the user said `text`, word for word. The memory then quotes that message, and goes when it does.',
        ),
      idempotencyKey,
    }),
    response: memorySchema,
  },
  forgetMemory: {
    method: 'DELETE',
    path: `${memoriesPath}/{memoryId}`,
    scope: 'write',
    summary: 'Forget a memory; its source message stays',
    request: z.strictObject({ userId, memoryId: id, idempotencyKey }),
    response: z.object({ memoryId: z.string() }),
  },
  listMemoryReceipts: {
    method: 'GET',
    path: `${memoriesPath}/{memoryId}/receipts`,
    scope: 'audit',
    summary: 'List the recorded prompts that carried a memory',
    request: z.strictObject({ userId, memoryId: id, ...page }),
    response: z.object({
      receipts: z.array(
        z
          .object({ conversationId: z.string(), receiptId: z.string(), recordedAt: time })
          .meta({ id: 'MemoryReceipt' }),
      ),
      nextCursor,
    }),
  },
  redactUser: {
    method: 'POST',
    path: `${userPath}/redact`,
    scope: 'erase',
    summary: "Erase a text in all of one user's conversations and memories",
    request: z.strictObject({ userId, text: words(100_000), reason, loose }),
    response: z.object({
      conversations: z
        .array(
          z
            .object({
              conversationId: z.string(),
              redactedTurns: z.array(z.int()),
              invalidated: z.array(z.string()),
            })
            .meta({ id: 'RedactedConversation' }),
        )
        .describe('Those that held the text.'),
      erased: erasedCountsSchema,
    }),
  },
  exportMemories: {
    method: 'GET',
    path: `${memoriesPath}/export`,
    scope: 'audit',
    summary: 'Export the log of the memories that were asserted and forgotten, as an archive',
    request: z.strictObject({ userId }),
    streams: 'lines',
    response: jsonObject('One line of the archive.'),
  },
  importMemories: {
    method: 'POST',
    path: `${memoriesPath}/import`,
    scope: 'admin',
    summary: 'Import such an archive whole, for the user that it was exported for',
    request: z.strictObject({ userId }),
    takesLines: true,
    response: verdictSchema,
  },
} as const satisfies Record<string, Operation>;
