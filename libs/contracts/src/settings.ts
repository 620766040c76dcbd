import { z } from 'zod';
import { strategies } from './vocabulary.js';

export const budgetSchema = z.int().min(1).max(100_000_000).describe('Input tokens that the prompt may use.');
export const keepTurnsSchema = z.int().min(1).max(1_000_000).describe('How many recent turns stay verbatim.');
export const recallTokensSchema = z
  .int()
  .min(0)
  .max(100_000_000)
  .describe('The most tokens that recall may use. It never gets over 90% of the room.');
export const modelSchema = z.string().min(1).max(200);

const retentionSchema = z
  .strictObject({
    maxAgeSeconds: z
      .int()
      .min(1)
      .max(10_000_000_000)
      .optional()
      .describe('Turns recorded longer ago expire.'),
    maxTurns: z
      .int()
      .min(1)
      .max(1_000_000_000)
      .optional()
      .describe('Turns before the newest so many expire.'),
    keepSummaries: z
      .boolean()
      .optional()
      .describe('Whether summaries outlive their sources. Default: false.'),
  })
  .meta({ id: 'Retention' });

const fields = {
  budget: budgetSchema,
  strategy: z.enum(strategies),
  keepTurns: keepTurnsSchema,
  model: modelSchema.describe('Selects the token counter.'),
  tokenizer: z.enum(['o200k', 'cl100k']).describe('Overrides the token counter that `model` selects.'),
  autoSummarize: z.boolean().describe('When false, new summaries are made only by `compact`.'),
  leafTokens: z.int().min(100).max(1_000_000).describe('A leaf closes at this many source tokens.'),
  leafTurns: z.int().min(1).max(10_000).describe('A leaf closes at this many turns.'),
  rollUpInputs: z.int().min(2).max(64).describe('How many summaries one roll-up covers.'),
  summaryTokens: z.int().min(64).max(100_000).describe('The cap on one summary.'),
  proseTokens: z
    .int()
    .min(16)
    .max(100_000)
    .describe('The cap on its facts, decisions and open questions, apart from its work log.'),
  recallTokens: recallTokensSchema,
  userMemory: z
    .boolean()
    .describe("Whether it shares memories with the user's other conversations that have this on too."),
  memoryTokens: z
    .int()
    .min(0)
    .max(100_000)
    .describe("The most tokens for the user's memories. They never get over a quarter of the room."),
  retention: retentionSchema,
};

/** What a tenant or a conversation has chosen. */
export const settingOverridesSchema = z.strictObject(fields).partial();

export const settingsSchema = z
  .object(fields)
  .partial({ budget: true, model: true, tokenizer: true, retention: true })
  .meta({ id: 'Settings' });

type NullableFields = { [Name in keyof typeof fields]: z.ZodNullable<(typeof fields)[Name]> };

const nullableFields = Object.fromEntries(
  Object.entries(fields).map(([name, schema]) => [name, schema.nullable()]),
) as NullableFields;

export const settingsPatchSchema = z
  .strictObject(nullableFields)
  .partial()
  .meta({ id: 'SettingsPatch', description: 'Merged into the settings. `null` restores a default.' });

export type Retention = z.infer<typeof retentionSchema>;
export type SettingOverrides = z.infer<typeof settingOverridesSchema>;
export type Settings = z.infer<typeof settingsSchema>;
export type SettingsPatch = z.infer<typeof settingsPatchSchema>;

export const defaultSettings: Settings = {
  strategy: 'hybrid',
  keepTurns: 8,
  autoSummarize: true,
  leafTokens: 800,
  leafTurns: 16,
  rollUpInputs: 4,
  summaryTokens: 1200,
  proseTokens: 1000,
  recallTokens: 4000,
  userMemory: false,
  memoryTokens: 1500,
};

/** A patch of `null` restores every default. */
export function patchSettings(overrides: SettingOverrides, patch: SettingsPatch | null): SettingOverrides {
  if (patch === null) return {};
  const merged = Object.entries({ ...overrides, ...patch }).filter(([, value]) => value != null);
  return settingOverridesSchema.parse(Object.fromEntries(merged));
}
