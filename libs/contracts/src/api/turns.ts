import { z } from 'zod';
import { modelSchema } from '../settings.js';
import { finishes } from '../vocabulary.js';
import {
  conversationId,
  expectedHistoryRevision,
  format,
  id,
  idempotencyKey,
  instant,
  message,
  newestFirst,
  nextCursor,
  page,
  pastState,
  revision,
  time,
  turnNumber,
  turnRange,
  userId,
} from './fields.js';
import { conversationPath, type Operation, problemSchema } from './operation.js';

const messages = z.array(message).min(1);

const sentAt = z
  .union([instant, z.array(instant)], {
    error: 'expected an ISO 8601 time, or a list with one for each message',
  })
  .optional()
  .describe("The caller's time, one for all messages or one for each. It never decides their order.");

const sourceIds = z
  .array(id.nullable())
  .optional()
  .describe("Each message's id in the system that it came from.");

export const reasoningTokensSchema = z.int().min(0).max(10_000_000);

const givenSourceIds = z
  .array(id)
  .optional()
  .describe("Each message's id in the system that it came from, such as that of a provider's response.");

export const appendFields = {
  messages,
  format: format.optional(),
  expectedHistoryRevision,
  sentAt,
  userId: userId.optional(),
  receiptId: id.optional().describe('The prompt that produced this reply.'),
  model: modelSchema.optional().describe('The model that wrote this reply.'),
  finish: z.enum(finishes).optional().describe('How the last reply ended. Default: `complete`.'),
};

const invalidated = z.array(z.string()).describe('The summaries that this made invalid.');

export const appendedSchema = z
  .object({ historyRevision: z.int(), ...turnRange, messageIds: z.array(z.string()), invalidated })
  .meta({ id: 'Appended' });

const changedSchema = z.object({ historyRevision: z.int(), invalidated }).meta({ id: 'Changed' });

const passageSchema = z
  .object({
    role: z.string().describe('system, user or assistant; tool for a call, a result or a file.'),
    text: z.string(),
  })
  .meta({ id: 'Passage' });

export const storedMessageSchema = z
  .object({
    messageId: z.string(),
    message,
    tokens: z.int(),
    format,
    sentAt: time,
    finish: z.enum(finishes).optional(),
    model: z.string().optional(),
    receiptId: z.string().optional(),
    sourceId: z.string().optional(),
    reasoningTokens: z.int().optional().describe('What the provider holds under its id, beside `tokens`.'),
    masked: z.boolean().optional().describe('Some of its text was redacted.'),
    plain: z
      .object({ passages: z.array(passageSchema) })
      .meta({ id: 'PlainText' })
      .optional()
      .describe('Its plain text, where that was asked for.'),
  })
  .meta({ id: 'StoredMessage' });

export const turnSchema = z
  .object({
    turn: z.int(),
    messages: z.array(storedMessageSchema),
    erased: z.boolean().optional().describe('Messages of this turn were redacted or have expired.'),
    editedAtRevision: z
      .int()
      .optional()
      .describe(
        'With `edits`, the `revision` at which messages of this turn were last replaced or retracted.',
      ),
    uiCopies: z
      .object({ messages: z.array(message) })
      .meta({ id: 'UiCopies' })
      .optional()
      .describe('With `uiCopies`, the UI messages that are saved beside its messages.'),
    nextMessageId: z
      .string()
      .optional()
      .describe('Where `maxMessages` cut the turn short: the `fromMessageId` that reads on.'),
  })
  .meta({ id: 'Turn' });

/** One line of a bulk import. Fields that other tools add are ignored. */
export const importLineSchema = z.object({
  conversationId,
  userId: userId.optional(),
  metadata: z.unknown().optional(),
  format: format.optional(),
  messages,
  sentAt,
  sourceIds,
  offset: revision.optional().describe('How many messages of this conversation earlier lines hold.'),
});

export const turnOperations = {
  appendMessages: {
    method: 'POST',
    path: `${conversationPath}/messages`,
    scope: 'write',
    summary: 'Append messages',
    request: z.strictObject({
      conversationId,
      ...appendFields,
      sourceIds: givenSourceIds,
      reasoningTokens: reasoningTokensSchema
        .optional()
        .describe(
          "From the reply's usage. Prompts count them for Responses reasoning that holds only an id.",
        ),
      idempotencyKey,
    }),
    response: appendedSchema,
  },
  resendMessages: {
    method: 'PUT',
    path: `${conversationPath}/messages`,
    scope: 'write',
    summary: 'Send the whole history; only the difference is recorded',
    request: z.strictObject({
      conversationId,
      ...appendFields,
      regenerate: z
        .boolean()
        .optional()
        .describe('The history ends with these messages, so all that is stored after them is retracted.'),
    }),
    response: appendedSchema,
  },
  listTurns: {
    method: 'GET',
    path: `${conversationPath}/turns`,
    scope: 'read',
    summary: 'Read turns; without `format`, each message is as it was sent',
    request: z.strictObject({
      conversationId,
      from: revision.optional(),
      to: revision.optional(),
      format: format.optional(),
      ...pastState,
      ...page,
      newestFirst,
      plain: z.boolean().optional().describe("Add each message's plain text, as search reads it."),
      edits: z.boolean().optional().describe('Add `editedAtRevision` to each turn that was edited.'),
      uiCopies: z
        .boolean()
        .optional()
        .describe("Add the AI SDK's UI messages that are saved beside each turn's own."),
      fromMessageId: id.optional().describe('Of each turn, only the messages from this one on.'),
      toMessageId: id.optional().describe('Of each turn, only the messages up to and including this one.'),
      maxMessages: z.int().min(1).optional().describe('Of each turn, at most so many messages.'),
    }),
    response: z.object({
      turns: z.array(turnSchema),
      revision: z.int(),
      historyRevision: z.int(),
      highestTurn: z
        .int()
        .describe('The highest turn number given out. A missing turn up to it was retracted.'),
      nextCursor,
    }),
  },
  editTurn: {
    method: 'PUT',
    path: `${conversationPath}/turns/{turn}`,
    scope: 'write',
    summary: 'Record a new version of a turn; later turns stay',
    request: z.strictObject({
      conversationId,
      turn: z.int(),
      messages,
      format: format.optional(),
      formats: z.array(format).optional().describe('In place of `format`, one for each message.'),
      expectedHistoryRevision,
      sentAt,
      finish: appendFields.finish,
      sourceIds: givenSourceIds,
      idempotencyKey,
    }),
    response: changedSchema,
  },
  rewind: {
    method: 'POST',
    path: `${conversationPath}/rewind`,
    scope: 'write',
    summary: 'Retract everything after a turn or a message',
    request: z.strictObject({
      conversationId,
      toTurn: revision.optional(),
      toMessageId: id.optional(),
      expectedHistoryRevision,
      idempotencyKey,
    }),
    response: changedSchema,
  },
  importConversations: {
    method: 'POST',
    path: '/v1/imports',
    scope: 'write',
    summary: 'Import histories in bulk, one conversation a line; importing one again adds nothing',
    request: z.strictObject({}),
    takesLines: true,
    streams: 'lines',
    response: z.object({
      line: turnNumber,
      conversationId: z.string().optional(),
      turns: z.int().optional(),
      messages: z.int().optional(),
      added: z.int().optional().describe('The messages that were new.'),
      error: problemSchema.optional(),
    }),
  },
} as const satisfies Record<string, Operation>;
