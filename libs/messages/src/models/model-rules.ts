import { z } from 'zod';
import { vendors } from '../content/entry.js';
import { imageRules, type ImageRuleName } from '../tokens/image-tokens.js';

export const tokenizers = ['o200k', 'cl100k', 'claude', 'claude-4.7', 'other'] as const;
export type Tokenizer = (typeof tokenizers)[number];

/**
 * What a model accepts in a prompt, and how it counts one. A receipt records the rules that its prompt was rendered by,
 * so the table of models may change, but the meaning of a value here may not. Where a rule is absent, the format decides.
 */
export const modelRulesSchema = z
  .object({
    /** Unknown for a name such as a deployment's, which could stand for any model. */
    vendor: z.enum(vendors),
    tokenizer: z.enum(tokenizers),
    images: z.enum(Object.keys(imageRules) as ImageRuleName[]),
    /** Whether the model refuses its own thinking once anything before that thinking has changed. */
    bindsThinking: z.boolean(),
    /** Whether its provider keeps no Responses items, and so finds no reasoning that holds only an id. */
    needsEncryptedReasoning: z.boolean(),
    /** Where it takes a system message: anywhere, directly after the user, only one at the start, or not at all. */
    systemMessages: z.enum(['anywhere', 'after-user', 'first', 'none']),
    /** Whether the user must speak first, and neither side twice in a row. */
    alternatingRoles: z.boolean(),
    /** Whether it refuses a prompt that ends with a reply. */
    endsWithUser: z.boolean(),
    /** False where its chat template refuses calls and results. A request with tools shows that its server has another. */
    knowsTools: z.boolean(),
    /** Whether a call must directly follow the user or a result, and never another reply. */
    callsFollowUser: z.boolean(),
    /** Whether it refuses a reply whose first call has no thought signature. */
    signsCalls: z.boolean(),
    /** Whether a function's response in Gemini's format may hold images and PDFs. */
    mediaInResults: z.boolean(),
    /** The call ids that it takes: those of `A-Za-z0-9_-`, any, or those of exactly nine letters and digits. */
    callIds: z.enum(['plain', 'any', 'nine-characters']),
  })
  .partial();

export type ModelRules = Readonly<z.infer<typeof modelRulesSchema>>;

/** All that is known of a model. */
export interface ModelFacts extends ModelRules {
  /** The tokens that it takes. Unknown for a model that runs with whatever window its server was given. */
  readonly windowTokens?: number;
}
