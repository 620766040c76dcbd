import { z } from 'zod';
import { conversationId, id, idempotencyKey, nextCursor, page, reason, time, words } from './fields.js';
import { conversationPath, type Operation } from './operation.js';
import { previewBasisSchema } from './prompts.js';
import { summaryPath, summaryRefSchema } from './summaries.js';

const phrases = z.array(words(10_000)).max(100).optional();

const startFields = {
  expectedSummaryRevision: z.int().min(1).optional(),
  wait: z.boolean().optional().describe('Answer when the repair has ended.'),
  idempotencyKey,
};

const repairRequest = z.strictObject({
  conversationId,
  summaryId: id,
  reason,
  mustInclude: phrases.describe('Verbatim quotes from the source turns.'),
  mustNotInclude: phrases.describe('Phrases that the repaired summary must not hold, in any letter case.'),
  text: words(200_000).optional().describe('Your own replacement, checked like any other.'),
  keepChecks: z
    .boolean()
    .optional()
    .describe(
      "Whether the checks of this summary's earlier repairs, failed ones too, still apply. Default: true.",
    ),
  ...startFields,
});

const checks = { mustInclude: z.array(z.string()), mustNotInclude: z.array(z.string()) };

export const repairSchema = z
  .object({
    repairId: z.string(),
    summaryId: z.string(),
    status: z.enum(['running', 'succeeded', 'incomplete', 'failed']),
    reason: z.string(),
    ...checks,
    invalidated: z.array(z.string()),
    rebuilt: z.array(summaryRefSchema),
    attempts: z.int().describe('The most that any one summary took.'),
    affectedPrompts: z.int().describe('The recorded prompts that carried a revision that it invalidated.'),
    missingTurns: z.array(z.int()),
    error: z.string().optional(),
    blockedBy: z
      .array(z.string())
      .describe('Other invalid summaries, which keep some of `invalidated` from being rebuilt now.'),
    followedBy: z.string().optional().describe('The repair that took the place of this failed one.'),
    actor: z.string(),
    startedAt: time,
    endedAt: time.optional(),
  })
  .meta({ id: 'Repair' });

const caseSchema = z.object({ repairId: z.string(), summaryId: z.string(), ...checks }).meta({ id: 'Case' });

const causes = [
  'in_prompt',
  'never_said',
  'superseded',
  'summary_dropped',
  'summary_invalid',
  'not_summarized',
  'over_budget',
  'memory_off',
  'memory_superseded',
  'memory_forgotten',
  'memory_too_new',
  'memory_over_budget',
  'not_a_memory',
] as const;

export const repairOperations = {
  repairSummary: {
    method: 'POST',
    path: `${summaryPath}/repair`,
    scope: 'repair',
    summary: 'Rebuild a summary from its source turns, then all that was built on it',
    request: repairRequest,
    response: repairSchema,
  },
  rebuildSummary: {
    method: 'POST',
    path: `${summaryPath}/rebuild`,
    scope: 'repair',
    summary: 'Rebuild only this summary; its dependents stay invalid',
    request: repairRequest,
    response: repairSchema,
  },
  retryRepair: {
    method: 'POST',
    path: `${conversationPath}/repairs/{repairId}/retry`,
    scope: 'repair',
    summary: 'Take up a failed repair where it stopped, as a new repair with the same checks',
    request: z.strictObject({ conversationId, repairId: id, ...startFields }),
    response: repairSchema,
  },
  listRepairs: {
    method: 'GET',
    path: `${conversationPath}/repairs`,
    scope: 'read',
    summary: 'List repairs',
    request: z.strictObject({ conversationId, ...page }),
    response: z.object({ repairs: z.array(repairSchema), nextCursor }),
  },
  getRepair: {
    method: 'GET',
    path: `${conversationPath}/repairs/{repairId}`,
    scope: 'read',
    summary: 'Read a repair',
    request: z.strictObject({ conversationId, repairId: id }),
    response: repairSchema,
  },
  listCases: {
    method: 'GET',
    path: `${conversationPath}/cases`,
    scope: 'read',
    summary: 'List the regression cases that repairs have left',
    request: z.strictObject({ conversationId, ...page }),
    response: z.object({ cases: z.array(caseSchema), nextCursor }),
  },
  runCases: {
    method: 'POST',
    path: `${conversationPath}/cases/run`,
    scope: 'repair',
    summary: 'Run the cases against the configured summarizer, unaided; nothing is published',
    request: z.strictObject({ conversationId }),
    response: z.object({
      ok: z.boolean(),
      summarizerVersion: z.string(),
      results: z.array(
        caseSchema.extend({ passed: z.boolean(), problems: z.array(z.string()) }).meta({ id: 'CaseResult' }),
      ),
    }),
  },
  retireCase: {
    method: 'DELETE',
    path: `${conversationPath}/cases/{repairId}`,
    scope: 'repair',
    summary: "Retire a repair's checks",
    request: z.strictObject({ conversationId, repairId: id }),
    response: z.object({ repairId: z.string() }),
  },
  drift: {
    method: 'POST',
    path: `${conversationPath}/drift`,
    scope: 'read',
    summary: 'List the constraints that summaries have lost, each at the summary where the loss began',
    request: z.strictObject({ conversationId }),
    response: z.object({
      lost: z.array(
        z.object({ summaryId: z.string(), quote: z.string(), turn: z.int() }).meta({ id: 'LostConstraint' }),
      ),
    }),
  },
  explain: {
    method: 'POST',
    path: `${conversationPath}/explain`,
    scope: 'audit',
    summary: 'Say where a phrase was said and why it is not in the prompt',
    request: z.strictObject({
      conversationId,
      text: words(10_000),
      budget: z.int().min(1).optional().describe('Default: as in the last recorded prompt.'),
    }),
    response: z.object({
      sourceTurns: z.array(z.int()),
      cause: z.enum(causes),
      detail: z.string().describe('The cause and the remedy, in words.'),
      summaryId: z.string().optional(),
      memoryId: z.string().optional().describe('The memory of the user that holds the phrase.'),
      conversationId: z
        .string()
        .optional()
        .describe("Another of the user's conversations, where it was said. `sourceTurns` is then empty."),
      quote: z.string().optional().describe('The phrase as it was said.'),
      sentence: z
        .string()
        .optional()
        .describe('The whole sentence around it, ready for `mustInclude` or a pin.'),
      sentenceTurn: z.int().optional().describe('The one of `sourceTurns` that has the sentence.'),
      sentenceInPrompt: z.boolean().optional().describe('Whether the next prompt holds all of the sentence.'),
      basis: previewBasisSchema,
      receiptIds: z.array(z.string()).describe('Recent recorded prompts that lacked it.'),
    }),
  },
} as const satisfies Record<string, Operation>;
