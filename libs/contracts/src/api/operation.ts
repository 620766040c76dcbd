import { z } from 'zod';
import { errorTable, type ErrorCode } from '../errors.js';

export const scopes = ['read', 'write', 'repair', 'audit', 'erase', 'admin'] as const;
export type Scope = (typeof scopes)[number];

/** One call of the API. REST, gRPC, OpenAPI and the client are all derived from these. */
export interface Operation {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Over REST its `{names}` come from the path, `idempotencyKey` from a header, and the rest from the query or body. */
  readonly path: string;
  /** With `none`, any valid key may call it. */
  readonly scope: Scope | 'none';
  readonly summary: string;
  readonly request: z.ZodObject;
  readonly response: z.ZodType;
  /** The request comes with lines of JSON text: an NDJSON body, or a client stream. Its fields are in the query. */
  readonly takesLines?: true;
  /** The answer is a stream of responses: NDJSON or server-sent events, or a server stream. */
  readonly streams?: 'lines' | 'events';
}

export const conversationPath = '/v1/conversations/{conversationId}';

/** The media type of each kind of stream. */
export const streamTypes = { lines: 'application/x-ndjson', events: 'text/event-stream' } as const;

const pathField = /\{(\w+)\}/g;

export function pathFields(operation: Operation): string[] {
  return Array.from(operation.path.matchAll(pathField), ([, name = '']) => name);
}

/** The path, with what `fill` gives in place of each `{name}`. */
export function fillPath(operation: Operation, fill: (name: string) => string): string {
  return operation.path.replaceAll(pathField, (_, name: string) => fill(name));
}

export function takesBody(operation: Operation): boolean {
  return ['POST', 'PUT', 'PATCH'].includes(operation.method) && !operation.takesLines;
}

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(errorTable) as ErrorCode[]),
    detail: z.string().describe('The cause and the remedy.'),
    path: z.string().optional().describe('The bad field.'),
    requiredTokens: z.int().optional(),
    retryAfterMs: z.int().optional(),
  })
  .meta({ id: 'Problem' });

export type Problem = z.infer<typeof problemSchema>;
