import { z } from 'zod';
import { jsonObject, nextCursor, page, revision, time } from './fields.js';
import type { Operation } from './operation.js';

const tenantEventSchema = z
  .object({
    revision: z.int().describe("Its number in the tenant's feed. They count from 1, with no gaps."),
    eventId: z.string().describe('The same in every copy of the store.'),
    type: z.string(),
    recordedAt: time,
    actor: z.string(),
    conversationId: z
      .string()
      .optional()
      .describe('Absent for a sweep, and once the conversation is deleted.'),
    stream: z.string().describe("The stream that it is in, as the server's log names it."),
    data: jsonObject('Ids, counts and codes. Never a text.'),
  })
  .meta({ id: 'TenantEvent' });

const fromRevision = revision.optional().describe('The first revision wanted.');

export const feedOperations = {
  listTenantEvents: {
    method: 'GET',
    path: '/v1/events',
    scope: 'audit',
    summary: "List the tenant's failures, repairs, erasures and sweeps",
    request: z.strictObject({ fromRevision, ...page }),
    response: z.object({ events: z.array(tenantEventSchema), nextCursor }),
  },
  followTenantEvents: {
    method: 'GET',
    path: '/v1/events/follow',
    scope: 'audit',
    summary: "Stream the tenant's failures, repairs, erasures and sweeps; resumes after `Last-Event-ID`",
    request: z.strictObject({
      fromRevision,
      live: z.boolean().optional().describe('False ends at the present.'),
    }),
    streams: 'events',
    response: tenantEventSchema,
  },
} as const satisfies Record<string, Operation>;
