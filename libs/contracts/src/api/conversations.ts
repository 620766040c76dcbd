import { z } from 'zod';
import { settingsPatchSchema, settingsSchema } from '../settings.js';
import { conversationId, jsonObject, nextCursor, page, time, timeSpan, userId } from './fields.js';
import { conversationPath, type Operation } from './operation.js';
import { failureSchema } from './summaries.js';

const metadata = jsonObject("The application's own data about the conversation.");

export const conversationSchema = z
  .object({
    conversationId: z.string(),
    revision: z.int().describe('Counts all events.'),
    historyRevision: z.int().describe('Counts the changes to the messages.'),
    lastTurn: z.int(),
    tokens: z.int().describe('Of all turns.'),
    userId: z.string().optional(),
    metadata: metadata.optional(),
    instructions: z.string().optional().describe('The opening system messages.'),
    settings: settingsSchema,
    failures: z.array(failureSchema).describe('Summaries that the summarizer has failed to make.'),
    createdAt: time,
    updatedAt: time,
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
    request: z.strictObject({ conversationId }),
    response: conversationSchema,
  },
  listConversations: {
    method: 'GET',
    path: '/v1/conversations',
    scope: 'read',
    summary: 'List conversations, newest first; `since` and `until` bound their last change',
    request: z.strictObject({ userId: userId.optional(), ...timeSpan, ...page }),
    response: z.object({ conversations: z.array(conversationSchema), nextCursor }),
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
