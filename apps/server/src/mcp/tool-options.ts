import { z } from 'zod';
import { type AgentToolOptions, agentToolNames } from '#client';
import { parseRequest } from '#contracts';

const text = z.string({ error: 'is given more than once.' });
const count = text.regex(/^\d{1,15}$/, 'expected a whole number.').transform(Number);

/** Strict, because a misspelt `conversationId` would otherwise open the whole tenant to the model. */
const querySchema = z.strictObject({
  conversationId: text.optional(),
  userId: text.optional(),
  tools: text
    .transform((names) => names.split(','))
    .pipe(z.array(z.enum(agentToolNames)))
    .optional(),
  maxResultChars: count.optional(),
  noteTokens: count.optional(),
});

/** The options come from the URL, which the app chooses and the model cannot change. */
export function toolOptionsOf(query: unknown): AgentToolOptions {
  return { ...parseRequest(querySchema, { ...(query as object) }), wholeTenant: true };
}
