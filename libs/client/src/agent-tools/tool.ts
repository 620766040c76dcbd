import { z } from 'zod';
import { type Scope, turnNumber } from '#contracts';
import type { Answer, Request } from '../calls.js';
import type { CallOptions } from '../transport/options.js';

type UsedOperation =
  | 'getConversation'
  | 'searchConversation'
  | 'searchUser'
  | 'listTurns'
  | 'listSummaries'
  | 'getSummary'
  | 'listPins'
  | 'addPin'
  | 'removePin'
  | 'listRepairs'
  | 'listCases'
  | 'repairSummary'
  | 'listMemories'
  | 'addMemory'
  | 'forgetMemory';

/** What the tools need of a `Turnlog`. The server gives them its gateway in this shape. */
export type ToolBackend = {
  readonly [Name in UsedOperation]: (request: Request<Name>, options?: CallOptions) => Promise<Answer<Name>>;
};

/** A model's complaint about a summary. `quote` has been found in the user's words of `turn`. */
export interface SummaryReport {
  readonly conversationId: string;
  readonly summaryId: string;
  readonly reason: string;
  readonly quote?: string | undefined;
  readonly turn?: number | undefined;
}

export interface ToolContext {
  readonly backend: ToolBackend;
  readonly options: CallOptions;
  /** Either the app's choice, or the model's once it has been checked. */
  readonly conversationId: string;
  readonly maxResultChars: number;
  readonly noteTokens: number;
  readonly onReport?: ((report: SummaryReport) => unknown) | undefined;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  readonly title: string;
  readonly description: string;
  readonly scope: Scope;
  /** It changes a user's memories, so the app must have fixed the user or the conversation. */
  readonly needsUser?: true;
  /** Without `conversationId`, which is added where the app has not fixed it. */
  readonly input: Input;
  run(input: z.output<Input>, context: ToolContext): Promise<object>;
  /** For a tool that can also span all conversations of a user. */
  runForUser?(
    input: z.output<Input>,
    context: Omit<ToolContext, 'conversationId'>,
    userId: string,
  ): Promise<object>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export const idField = z.string().min(1).max(200);
export const turnField = turnNumber.max(2 ** 31 - 1);

/** Every entry of a paged list of the API. */
export async function* entriesOf<Page extends { nextCursor?: string | undefined }, Entry>(
  read: (cursor: string | undefined) => Promise<Page>,
  entries: (page: Page) => readonly Entry[],
): AsyncGenerator<Entry, void> {
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    yield* entries(page);
    cursor = page.nextCursor;
  } while (cursor !== undefined);
}
