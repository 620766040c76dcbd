import { z } from 'zod';
import { id, instant, nextCursor, page, time, words } from './fields.js';
import { type Operation, scopes } from './operation.js';

const tenant = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, 'expected up to 64 lower-case letters, digits, ".", "_" or "-"');

export const keySchema = z
  .object({
    keyId: z.string().describe('Events record it as their `actor`. It is no secret.'),
    tenant: z.string(),
    name: z.string().optional(),
    scopes: z.array(z.enum(scopes)),
    requestsPerMinute: z.int().optional(),
    createdAt: time,
    createdBy: z.string(),
    expiresAt: time.optional(),
    revokedAt: time.optional(),
  })
  .meta({ id: 'Key' });

export const keyOperations = {
  getCaller: {
    method: 'GET',
    path: '/v1/caller',
    scope: 'none',
    summary: "Get the caller's own tenant and scopes",
    request: z.strictObject({}),
    response: z
      .object({
        tenant: z.string(),
        actor: z.string().describe("What events record as their `actor`: the key's id, if there is a key."),
        scopes: z.array(z.enum(scopes)),
        expiresAt: time.optional().describe('The key is refused from this time on.'),
      })
      .meta({ id: 'Caller' }),
  },
  createKey: {
    method: 'POST',
    path: '/v1/keys',
    scope: 'admin',
    summary: 'Make an API key; from the first one on, every call needs a key',
    request: z.strictObject({
      scopes: z.array(z.enum(scopes)).max(100).describe('No scope implies another.'),
      tenant: tenant
        .optional()
        .describe("Default: the caller's. Only the `default` tenant may name another."),
      name: words(200).optional().describe('What the key is for.'),
      requestsPerMinute: z
        .int()
        .min(1)
        .max(1_000_000_000)
        .optional()
        .describe("Overrides the server's rate limit. Only the `default` tenant may set it."),
      expiresAt: instant
        .optional()
        .describe('The ISO 8601 time from which the key is refused. Without an offset it is UTC.'),
    }),
    response: keySchema.extend({ key: z.string().describe('The secret. It is shown only this once.') }),
  },
  listKeys: {
    method: 'GET',
    path: '/v1/keys',
    scope: 'admin',
    summary: "List the tenant's keys, revoked ones too; the `default` tenant sees those of all tenants",
    request: z.strictObject({ tenant: tenant.optional(), ...page }),
    response: z.object({ keys: z.array(keySchema), nextCursor }),
  },
  revokeKey: {
    method: 'DELETE',
    path: '/v1/keys/{keyId}',
    scope: 'admin',
    summary: 'Revoke a key for good',
    request: z.strictObject({ keyId: id.max(100) }),
    response: keySchema,
  },
} as const satisfies Record<string, Operation>;
