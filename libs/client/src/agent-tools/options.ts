import { z } from 'zod';
import { invalidField, parseRequest, type Scope } from '#contracts';
import { type AgentToolName, agentToolNames, catalog } from './catalog.js';
import type { SummaryReport } from './tool.js';

export interface AgentToolOptions {
  /** The only conversation that the tools reach. The model then has no way to name another. */
  readonly conversationId?: string | undefined;
  /** The tools reach only this user's conversations, and search spans them all. */
  readonly userId?: string | undefined;
  /** Lets the model name any conversation or user of the tenant, where neither of the above is given. */
  readonly wholeTenant?: boolean | undefined;
  /** The tools to offer. Default: all, but those of user memory only with `conversationId` or `userId`. */
  readonly tools?: readonly AgentToolName[] | undefined;
  /** Leaves out the tools that need any other scope. */
  readonly scopes?: readonly Scope[] | undefined;
  /** The most characters in one result. Default: 8,000. */
  readonly maxResultChars?: number | undefined;
  /** The most tokens that the model's pins may take in one conversation. Default: 500. */
  readonly noteTokens?: number | undefined;
  /** Takes the model's reports, to queue them for a person, say. Without it, a report starts a repair. */
  readonly onReport?: ((report: SummaryReport) => unknown) | undefined;
}

const id = z.string().min(1, 'must not be empty.').optional();

const settingsSchema = z.strictObject({
  conversationId: id,
  userId: id,
  wholeTenant: z.boolean().optional(),
  tools: z.array(z.enum(agentToolNames)).min(1).optional(),
  maxResultChars: z.int().min(2000).max(200_000).default(8000),
  noteTokens: z.int().min(1).max(100_000).default(500),
});

export type Settings = z.output<typeof settingsSchema> &
  Pick<AgentToolOptions, 'scopes' | 'onReport'> & { tools: AgentToolName[] };

export function settingsOf({ scopes, onReport, ...plain }: AgentToolOptions): Settings {
  const settings = parseRequest(settingsSchema, plain);
  const isBound = settings.conversationId !== undefined || settings.userId !== undefined;
  // An id that is undefined by mistake must not open every conversation.
  if (!isBound && !settings.wholeTenant) {
    throw invalidField('conversationId', 'is required, unless userId is given or wholeTenant is true.');
  }
  const allowed = agentToolNames.filter((name) => isBound || !catalog[name].needsUser);
  const { tools = allowed } = settings;
  const refused = tools.find((name) => !allowed.includes(name));
  if (refused) throw invalidField('tools', `${refused} needs a conversationId or a userId.`);
  return { ...settings, tools, scopes, onReport };
}
