import { z } from 'zod';
import { budgetSchema, keepTurnsSchema, modelSchema, recallTokensSchema } from '../settings.js';
import { strategies } from '../vocabulary.js';
import {
  conversationId,
  format,
  id,
  idempotencyKey,
  jsonValue,
  message,
  newestFirst,
  nextCursor,
  page,
  pastState,
  revision,
  time,
  timeSpan,
  tools,
  turnNumber,
  userId,
  words,
} from './fields.js';
import { conversationPath, type Operation } from './operation.js';
import { appendedSchema, appendFields, storedMessageSchema } from './turns.js';

const partKinds = [
  'instructions',
  'pin',
  'summary',
  'recalled',
  'document',
  'turns',
  'omitted',
  'memory',
] as const;

const partSchema = z
  .object({
    kind: z.enum(partKinds),
    firstTurn: z.int().optional(),
    lastTurn: z.int().optional(),
    firstMessageId: z.string().optional().describe('With `lastMessageId`, for a summary of part of a turn.'),
    lastMessageId: z.string().optional(),
    summaryId: z.string().optional(),
    summaryRevision: z.int().optional(),
    pinId: z.string().optional(),
    memoryId: z.string().optional(),
    conversationId: z
      .string()
      .optional()
      .describe(
        'For a part from another conversation, to which its turns belong. Absent once that is deleted.',
      ),
    tokens: z.int(),
  })
  .meta({ id: 'ReceiptPart' });

const adjustmentSchema = z
  .object({
    kind: z.string(),
    turn: z.int().optional(),
    messageId: z.string().optional(),
    count: z.int().optional(),
  })
  .meta({ id: 'Adjustment' });

export const receiptSchema = z
  .object({
    receiptId: z.string().optional().describe('Absent where `record` was false.'),
    revision: z.int(),
    recordedAt: time,
    actor: z.string(),
    strategy: z.enum(strategies),
    format,
    model: z.string().optional(),
    budget: z.int(),
    tokens: z.int(),
    parts: z.array(partSchema).describe('Accounts for every turn.'),
    adjustments: z.array(adjustmentSchema).describe('What was mended, shortened or left out.'),
    constraintsLeftOut: z.int(),
  })
  .meta({ id: 'Receipt' });

const prompt = {
  messages: z.array(message),
  system: jsonValue('The instructions, in a format that keeps them outside the messages.').optional(),
};

const gaps = ['request', 'options', 'query', 'instructions', 'tools', 'documents'] as const;

/** Each value of `notReproduced`, in words for an operator. */
export const previewGaps: Record<(typeof gaps)[number], string> = {
  request:
    'Without the scope audit it uses the settings, not the budget, instructions, tools and documents that the app sends.',
  options: 'An earlier release recorded the last prompt, without its keepTurns, recallTokens and query.',
  query:
    'The app sends a query, which is not stored. What the next one recalls will take the place of some turns.',
  instructions: 'The instructions that the app sent have been erased.',
  tools: 'The tools that the app sent have been erased.',
  documents: 'The documents that the app sent have been erased.',
};

export const previewBasisSchema = z
  .object({
    receiptId: z
      .string()
      .optional()
      .describe('The recorded prompt whose request it repeats. Without one, the settings apply.'),
    budget: z.int(),
    strategy: z.enum(strategies),
    notReproduced: z
      .array(z.enum(gaps))
      .describe('What it could not take from the last recorded prompt, so that the real one may differ.'),
    requiredTokens: z
      .int()
      .optional()
      .describe('Present if no prompt fits the budget: a budget that is enough.'),
  })
  .meta({ id: 'PreviewBasis' });

const pinText = words(100_000);

export const pinSchema = z
  .object({
    pinId: z.string(),
    text: z.string(),
    sourceTurn: z.int().optional(),
    tokens: z.int(),
    createdAt: time,
  })
  .meta({ id: 'Pin' });

const search = {
  query: words(10_000),
  limit: z.int().min(1).max(1000).optional().describe('Default: 10.'),
  highlight: z.boolean().optional().describe('Add `matchedWords` to each hit.'),
  includeCopies: z
    .boolean()
    .optional()
    .describe(
      'Also find a question that equals the query. By default it is taken for the source of the query.',
    ),
};

const hitSchema = z
  .object({
    conversationId: z.string(),
    turn: z.int(),
    messageId: z.string(),
    text: z.string(),
    score: z.number(),
    sentAt: time,
    matchedWords: z
      .array(z.string())
      .optional()
      .describe('With `highlight`, the words of `text` that match the query, as they are written there.'),
  })
  .meta({ id: 'Hit' });

const hits = z.object({
  hits: z.array(hitSchema),
  degraded: z.boolean().optional().describe('The embedder was down, so only keywords were used.'),
});

export const promptOperations = {
  buildContext: {
    method: 'POST',
    path: `${conversationPath}/context`,
    scope: 'read',
    summary: 'Get the next prompt, fitted to a budget; `append` also needs the scope `write`',
    request: z.strictObject({
      conversationId,
      budget: budgetSchema.optional().describe('Input tokens. Required unless the settings hold one.'),
      strategy: z.enum(strategies).optional(),
      keepTurns: keepTurnsSchema.optional(),
      query: z.string().optional().describe('Turns recall on.'),
      recallTokens: recallTokensSchema.optional(),
      format: format.optional(),
      model: modelSchema.optional().describe('Selects the token counter.'),
      tools: tools.optional(),
      instructions: z.string().optional().describe('Replaces the stored ones for this request.'),
      documents: z
        .array(z.strictObject({ id, text: z.string() }).meta({ id: 'Document' }))
        .max(1000)
        .optional(),
      append: z.strictObject(appendFields).meta({ id: 'Append' }).optional().describe('Applied first.'),
      record: z.boolean().optional().describe('Whether to keep the receipt. Default: true.'),
      cacheBreakpoints: z.boolean().optional().describe("Mark the stable prefix for Anthropic's cache."),
      store: z
        .boolean()
        .optional()
        .describe('With false, as in a Responses request, reasoning that holds only an id is left out.'),
      idempotencyKey,
    }),
    response: z.object({
      ...prompt,
      tokens: z.int(),
      receipt: receiptSchema,
      providerOptions: jsonValue('What the call to the provider must set for this prompt.').optional(),
      appended: appendedSchema.optional(),
    }),
  },
  previewPrompt: {
    method: 'POST',
    path: `${conversationPath}/preview`,
    scope: 'read',
    summary: "Preview the next prompt; with the scope `audit`, from the last recorded prompt's request",
    request: z.strictObject({
      conversationId,
      budget: budgetSchema.optional(),
      strategy: z.enum(strategies).optional(),
      pin: pinText.optional().describe('Build it as if this text were pinned too.'),
    }),
    response: z.object({
      basis: previewBasisSchema,
      prompt: z
        .object({ ...prompt, receipt: receiptSchema })
        .meta({ id: 'PreviewedPrompt' })
        .optional()
        .describe('Absent if none fits the budget.'),
    }),
  },
  listReceipts: {
    method: 'GET',
    path: `${conversationPath}/receipts`,
    scope: 'audit',
    summary: 'List recorded prompts, by time or by a summary that they carried',
    request: z.strictObject({
      conversationId,
      summaryId: id.optional(),
      summaryRevision: z.int().min(1).optional(),
      ...timeSpan,
      ...page,
      newestFirst,
    }),
    response: z.object({ receipts: z.array(receiptSchema), nextCursor }),
  },
  getReceipt: {
    method: 'GET',
    path: `${conversationPath}/receipts/{receiptId}`,
    scope: 'audit',
    summary: 'Replay a recorded prompt',
    request: z.strictObject({ conversationId, receiptId: id }),
    response: z.object({
      receipt: receiptSchema,
      ...prompt,
      tools: tools.optional(),
      replies: z.array(storedMessageSchema),
      exact: z.boolean().describe('Byte for byte what was answered. False once any of it has been erased.'),
    }),
  },
  listPins: {
    method: 'GET',
    path: `${conversationPath}/pins`,
    scope: 'read',
    summary: 'List the pins',
    request: z.strictObject({ conversationId, ...pastState, ...page }),
    response: z.object({ pins: z.array(pinSchema), nextCursor }),
  },
  addPin: {
    method: 'POST',
    path: `${conversationPath}/pins`,
    scope: 'write',
    summary: 'Pin a text to every prompt',
    request: z.strictObject({
      conversationId,
      text: pinText,
      sourceTurn: turnNumber.optional(),
      expectedRevision: revision
        .optional()
        .describe(
          'Refuse with `revision_conflict` if the pins or the earlier history have changed since this `revision`. New turns do not count.',
        ),
      idempotencyKey,
    }),
    response: pinSchema,
  },
  removePin: {
    method: 'DELETE',
    path: `${conversationPath}/pins/{pinId}`,
    scope: 'write',
    summary: 'Remove a pin',
    request: z.strictObject({ conversationId, pinId: id, idempotencyKey }),
    response: z.object({ pinId: z.string() }),
  },
  searchConversation: {
    method: 'POST',
    path: `${conversationPath}/search`,
    scope: 'read',
    summary: 'Search one conversation',
    request: z.strictObject({ conversationId, ...search, ...pastState }),
    response: hits,
  },
  searchUser: {
    method: 'POST',
    path: '/v1/users/{userId}/search',
    scope: 'read',
    summary: "Search all of one user's conversations",
    request: z.strictObject({ userId, ...search }),
    response: hits,
  },
} as const satisfies Record<string, Operation>;
