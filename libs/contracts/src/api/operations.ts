import type { z } from 'zod';
import { errorTable, fieldPath, invalidField, type TurnlogError } from '../errors.js';
import { auditOperations } from './audit.js';
import { conversationOperations } from './conversations.js';
import { feedOperations } from './feed.js';
import { keyOperations } from './keys.js';
import { memoryOperations } from './memories.js';
import type { Operation, Problem } from './operation.js';
import { promptOperations } from './prompts.js';
import { repairOperations } from './repairs.js';
import { summaryOperations } from './summaries.js';
import { sweepOperations } from './sweeps.js';
import { turnOperations } from './turns.js';
import { uiMessageOperations } from './ui-messages.js';
import { usageOperations } from './usage.js';

export const operationGroups = {
  Conversations: conversationOperations,
  Turns: turnOperations,
  'UI messages': uiMessageOperations,
  Prompts: promptOperations,
  Summaries: summaryOperations,
  Repairs: repairOperations,
  Sweeps: sweepOperations,
  'User memory': memoryOperations,
  'Audit and erasure': auditOperations,
  Feed: feedOperations,
  'Cost and health': usageOperations,
  Keys: keyOperations,
};

export const operations = {
  ...conversationOperations,
  ...turnOperations,
  ...uiMessageOperations,
  ...promptOperations,
  ...summaryOperations,
  ...repairOperations,
  ...sweepOperations,
  ...memoryOperations,
  ...auditOperations,
  ...feedOperations,
  ...usageOperations,
  ...keyOperations,
};

export type Operations = typeof operations;
export type OperationName = keyof Operations;

export const operationList = Object.entries(operations) as [OperationName, Operation][];

/** A request as a handler gets it. */
export type RequestOf<Name extends OperationName> = z.output<Operations[Name]['request']>;
/** An answer as a handler gives it. For an operation that streams, one item. */
export type ResponseOf<Name extends OperationName> = z.output<Operations[Name]['response']>;

/** Throws `invalid_request`, naming the first bad field. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data as z.output<Schema>;
  // A misspelt field also leaves the right one missing, and the misspelling is the cause.
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  const path = issue?.path ?? [];
  if (issue?.code === 'unrecognized_keys') {
    throw invalidField(
      fieldPath([...path, issue.keys[0]?.slice(0, 100) ?? '']),
      'is not a field of this request.',
    );
  }
  throw invalidField(fieldPath(path) || 'body', issue?.message ?? 'is invalid.');
}

export function problemOf({ code, message, facts }: TurnlogError): Problem {
  const { http, title } = errorTable[code];
  return { type: `urn:turnlog:error:${code}`, title, status: http, code, detail: message, ...facts };
}
