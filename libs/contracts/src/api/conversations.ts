import { z } from 'zod';
import { settingsPatchSchema, settingsSchema } from '../settings.js';
import {
  conversationId,
  id,
  jsonObject,
  maxPageSize,
  nextCursor,
  page,
  pastState,
  revision,
  time,
  timeSpan,
  userId,
} from './fields.js';
import { conversationPath, type Operation } from './operation.js';
import { failureSchema } from './summaries.js';

const metadata = jsonObject("The application's own data about the conversation.");

export const conversationSchema = z
  .object({
    conversationId: z.string(),
    revision: z.int().describe('Counts all events.'),
    historyRevision: z.int().describe('Counts the changes to the messages.'),
    erasedRevision: z.int().optional().describe('The last event that erased text: a redaction or an expiry.'),
    redactedRevision: z.int().optional().describe('The last redaction.'),
    lastTurn: z.int(),
    tokens: z.int().describe('Of all turns.'),
    userId: z.string().optional(),
    title: z.string().optional().describe('`metadata.title`, or else the start of the first question.'),
    metadata: metadata.optional(),
    instructions: z.string().optional().describe('The opening system messages.'),
    settings: settingsSchema,
    failures: z.array(failureSchema).describe('Summaries that the summarizer has failed to make.'),
    forkedFrom: z
      .object({
        conversationId: z.string().optional().describe('Absent once that conversation is deleted.'),
        turn: z.int().describe('The last turn that was copied.'),
        messageId: z.string().optional().describe("The last message that was copied, by the source's id."),
      })
      .meta({ id: 'ForkedFrom' })
      .optional(),
    createdAt: time,
    updatedAt: time,
    lastMessageAt: time.optional().describe('When it last got a message, or was forked.'),
  })
  .meta({ id: 'Conversation' });

export const conversationOperations = {
  putConversation: {
    method: 'PUT',
    path: conversationPath,
    scope: 'write',
    summary: 'Create a conversation, or change its user, metadata, instructions or settings',
    request: z.strictObject({
      conversationId,
      userId: userId.nullable().optional(),
      metadata: metadata.nullable().optional(),
      instructions: z.string().nullable().optional(),
      settings: settingsPatchSchema.nullable().optional(),
    }),
    response: conversationSchema,
  },
  getConversation: {
    method: 'GET',
    path: conversationPath,
    scope: 'read',
    summary: 'Read a conversation',
    request: z.strictObject({ conversationId, ...pastState }),
    response: conversationSchema,
  },
  updateMetadata: {
    method: 'PATCH',
    path: `${conversationPath}/metadata`,
    scope: 'write',
    summary: "Change some fields of a conversation's metadata, and keep the others",
    request: z.strictObject({
      conversationId,
      metadata: jsonObject('Each field replaces the stored one of its name, and `null` removes it.'),
    }),
    response: conversationSchema,
  },
  forkConversation: {
    method: 'POST',
    path: `${conversationPath}/fork`,
    scope: 'write',
    summary: 'Copy the history up to a point into a new conversation; it also needs the scope `read`',
    request: z.strictObject({
      conversationId,
      forkId: id.describe('The id of the new conversation.'),
      toTurn: revision.optional().describe('The last turn to copy. Default: the latest.'),
      toMessageId: id.optional().describe('The last message to copy.'),
    }),
    response: conversationSchema,
  },
  listConversations: {
    method: 'GET',
    path: '/v1/conversations',
    scope: 'read',
    summary: 'List conversations, newest first; `since` and `until` bound their last change',
    request: z.strictObject({
      userId: userId.optional(),
      orderBy: z.enum(['created', 'last_message']).optional().describe('Default: `created`.'),
      ...timeSpan,
      ...page,
    }),
    response: z.object({ conversations: z.array(conversationSchema), nextCursor }),
  },
  getConversations: {
    method: 'POST',
    path: '/v1/conversations-by-id',
    scope: 'read',
    summary: 'Read several conversations, leaving out those that do not exist',
    request: z.strictObject({ conversationIds: z.array(id).max(maxPageSize) }),
    response: z.object({
      conversations: z.array(conversationSchema).describe('In the order asked, each once.'),
    }),
  },
  getSettings: {
    method: 'GET',
    path: '/v1/settings',
    scope: 'read',
    summary: "Read the tenant's default settings",
    request: z.strictObject({}),
    response: settingsSchema,
  },
  putSettings: {
    method: 'PUT',
    path: '/v1/settings',
    scope: 'admin',
    summary: "Change the tenant's default settings",
    request: z.strictObject(settingsPatchSchema.shape),
    response: settingsSchema,
  },
} as const satisfies Record<string, Operation>;
