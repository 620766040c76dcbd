import { z } from 'zod';
import { ignoreNotFound, invalidField, parseRequest, TurnlogError } from '#contracts';
import type { CallOptions } from '../transport/options.js';
import { type AgentToolName, catalog } from './catalog.js';
import type { Settings } from './options.js';
import type { ToolDescription } from './shapes.js';
import type { Tool, ToolBackend } from './tool.js';

/** A tool that reaches only what the settings allow. */
export interface BoundTool extends ToolDescription, Pick<Tool, 'title' | 'scope'> {
  run(input: unknown, options: CallOptions): Promise<object>;
}

export function bindTool(name: AgentToolName, backend: ToolBackend, settings: Settings): BoundTool {
  const tool = catalog[name];
  const { title, description, scope } = tool;
  const { maxResultChars, noteTokens, onReport } = settings;
  const input = z.strictObject({ ...idFields(tool, settings), ...tool.input.shape });

  async function run(given: unknown, options: CallOptions): Promise<object> {
    const parsed = parseRequest(input, fieldsOf(given)) as { conversationId?: string; userId?: string };
    const { conversationId = settings.conversationId, userId = settings.userId, ...args } = parsed;
    const context = { backend, options, maxResultChars, noteTokens, onReport };
    if (conversationId !== undefined) {
      if (userId !== undefined) await expectOwner(backend, { conversationId, userId }, options);
      return tool.run(args, { ...context, conversationId });
    }
    if (userId !== undefined && tool.runForUser) return tool.runForUser(args, context, userId);
    throw invalidField('conversationId', 'is required, unless userId is given.');
  }
  return { name, title, description, scope, input, run };
}

/** The fields by which the model says where to look. What the app has fixed is not among them. */
function idFields(tool: Tool, { conversationId, userId }: Settings): z.ZodRawShape {
  if (conversationId !== undefined) return {};
  const id = z.string().min(1);
  if (!tool.runForUser) return { conversationId: id };
  const oneConversation = { conversationId: id.optional().describe('Search only this conversation.') };
  if (userId !== undefined) return oneConversation;
  return { ...oneConversation, userId: id.optional().describe("Search all of this user's conversations.") };
}

/** Another user's conversation looks just like one that does not exist. */
async function expectOwner(
  backend: ToolBackend,
  { conversationId, userId }: { conversationId: string; userId: string },
  options: CallOptions,
): Promise<void> {
  const found = await backend.getConversation({ conversationId }, options).catch(ignoreNotFound);
  if (found?.userId === userId) return;
  throw new TurnlogError('not_found', 'conversationId: this user has no such conversation.');
}

/** Models write no text for no arguments, and null for an argument that they leave out. */
function fieldsOf(given: unknown): object {
  let value = given ?? {};
  try {
    if (typeof value === 'string') value = JSON.parse(value.trim() || '{}') ?? {};
  } catch {
    throw invalidField('arguments', 'are not valid JSON.');
  }
  if (typeof value !== 'object' || Array.isArray(value))
    throw invalidField('arguments', 'must be an object.');
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}
