import { z } from 'zod';
import { conversationId, id, jsonObject, newestFirst, nextCursor, page } from './fields.js';
import { conversationPath, type Operation } from './operation.js';

const uiMessage = jsonObject('A `UIMessage` of the Vercel AI SDK.');

const shownMessageSchema = z
  .object({
    turn: z.int(),
    lastMessageId: z
      .string()
      .describe('The last stored message that it shows: where to fork or rewind to keep it.'),
    message: uiMessage,
  })
  .meta({ id: 'ShownMessage' });

export const uiMessageOperations = {
  listUiMessages: {
    method: 'GET',
    path: `${conversationPath}/ui-messages`,
    scope: 'read',
    summary: "Read the history as the AI SDK's UI messages; `limit` counts turns",
    request: z.strictObject({ conversationId, ...page, newestFirst }),
    response: z.object({ messages: z.array(shownMessageSchema), historyRevision: z.int(), nextCursor }),
  },
  saveUiReply: {
    method: 'POST',
    path: `${conversationPath}/ui-messages`,
    scope: 'write',
    summary: 'Save how a UI shows a reply that is stored; no message changes',
    request: z.strictObject({
      conversationId,
      message: uiMessage,
      receiptId: id.describe('The prompt that produced the last step of the reply.'),
    }),
    response: z.object({
      saved: z
        .boolean()
        .describe('False if it was saved before, or the reply has been retracted or redacted since.'),
    }),
  },
} as const satisfies Record<string, Operation>;
