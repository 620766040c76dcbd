import { z } from 'zod';
import { conversationSchema } from './conversations.js';
import { nextCursor, page, timeSpan } from './fields.js';
import type { Operation } from './operation.js';
import { failureSchema } from './summaries.js';

const stream = z
  .string()
  .regex(/^[0-9a-f]{32}$/, 'expected the 32 hexadecimal digits of a stream')
  .describe("The random name by which the server's log refers to a conversation.");

const dailyUsageSchema = z
  .object({
    day: z.string().describe('A UTC day, as in `2026-03-01`.'),
    model: z.string().optional().describe("The summarizer's, or the one that the prompts named."),
    summarizerCalls: z.int().describe('Requests to the model, whatever became of their answers.'),
    summarizerInputTokens: z.int(),
    summarizerOutputTokens: z.int(),
    summarizerFailures: z.int().describe('Attempts at a summary that failed.'),
    prompts: z.int().describe('Recorded prompts.'),
    promptTokensSent: z.int(),
    promptTokensSaved: z.int().describe('The history that was left out, less what was sent in its place.'),
  })
  .meta({ id: 'DailyUsage' });

const failingConversationSchema = z
  .object({ conversationId: z.string(), stream, failures: z.array(failureSchema) })
  .meta({ id: 'FailingConversation' });

export const usageOperations = {
  listUsage: {
    method: 'GET',
    path: '/v1/usage',
    scope: 'read',
    summary:
      'Count summarizer calls and prompts by UTC day and model, from the day of `since` to that of `until`',
    // A cursor holds a model's name.
    request: z.strictObject({
      ...timeSpan,
      ...page,
      cursor: z.string().max(1000).optional().describe('The `nextCursor` of the page before.'),
    }),
    response: z.object({ usage: z.array(dailyUsageSchema), nextCursor }),
  },
  listFailingConversations: {
    method: 'GET',
    path: '/v1/failing-conversations',
    scope: 'read',
    summary: 'List the conversations whose summarizing is failing, newest first',
    request: z.strictObject(page),
    response: z.object({ conversations: z.array(failingConversationSchema), nextCursor }),
  },
  resolveStream: {
    method: 'GET',
    path: '/v1/streams/{stream}',
    scope: 'read',
    summary: "Read the conversation that a `stream` in the server's log stands for",
    request: z.strictObject({ stream }),
    response: conversationSchema,
  },
} as const satisfies Record<string, Operation>;
