import { Injectable } from '@nestjs/common';
import {
  invalidField,
  maxPageSize,
  operations,
  parseRequest,
  type ResponseOf,
  scopes as allScopes,
  timeOf,
  TurnlogError,
} from '#contracts';
import { defaultTenant } from '#memory';
import { ApiKeys } from './api-keys.js';
import type { KeyHolder } from './authenticator.js';

/** The caller when the CLI opens the database itself, with `--local`. */
export const localAdmin: KeyHolder = { tenant: defaultTenant, actor: 'local', scopes: ['admin'] };

/** An admin of the `default` tenant manages the keys of all tenants, and any other admin only their own. */
@Injectable()
export class KeyOperations {
  constructor(private readonly keys: ApiKeys) {}

  getCaller(fields: unknown, caller: KeyHolder): Promise<ResponseOf<'getCaller'>> {
    parseRequest(operations.getCaller.request, fields);
    const { tenant, actor, scopes, expiresAt } = caller;
    return Promise.resolve({ tenant, actor, scopes: [...scopes], expiresAt });
  }

  async createKey(fields: unknown, caller: KeyHolder): Promise<ResponseOf<'createKey'>> {
    const request = parseRequest(operations.createKey.request, fields);
    const { tenant = caller.tenant, name } = request;
    const isOperator = caller.tenant === defaultTenant;
    if (!manages(caller, tenant)) throw onlyForOperators('tenant');
    if (!isOperator && request.requestsPerMinute !== undefined) throw onlyForOperators('requestsPerMinute');
    return this.keys.create({
      tenant,
      name,
      scopes: allScopes.filter((scope) => request.scopes.includes(scope)),
      requestsPerMinute: isOperator ? request.requestsPerMinute : caller.requestsPerMinute,
      expiresAt: expiryOf(request.expiresAt, isOperator ? undefined : caller.expiresAt),
      createdBy: caller.actor,
    });
  }

  async listKeys(fields: unknown, caller: KeyHolder): Promise<ResponseOf<'listKeys'>> {
    const { tenant, cursor = '', limit = maxPageSize } = parseRequest(operations.listKeys.request, fields);
    if (tenant !== undefined && !manages(caller, tenant)) throw onlyForOperators('tenant');
    const rest = (await this.keys.list()).filter(
      (key) => key.keyId > cursor && manages(caller, key.tenant) && key.tenant === (tenant ?? key.tenant),
    );
    const keys = rest.slice(0, limit);
    return { keys, nextCursor: rest.length > limit ? keys.at(-1)?.keyId : undefined };
  }

  async revokeKey(fields: unknown, caller: KeyHolder): Promise<ResponseOf<'revokeKey'>> {
    const { keyId } = parseRequest(operations.revokeKey.request, fields);
    const revoked = await this.keys.revoke(keyId, ({ tenant }) => manages(caller, tenant));
    if (revoked) return revoked;
    throw new TurnlogError('not_found', 'There is no such key. List the keys to see their ids.');
  }
}

/** A new key expires by `latest`. Otherwise a tenant's admin could extend their own access by making another key. */
function expiryOf(asked: number | undefined, latest: string | undefined): string | undefined {
  if (asked === undefined) return latest;
  if (asked <= Date.now()) throw invalidField('expiresAt', `${timeOf(asked)} has passed. Give a later time.`);
  if (latest === undefined || asked <= Date.parse(latest)) return timeOf(asked);
  const detail = `expiresAt: your own key expires at ${latest}, and so must the keys that it makes. Leave it out.`;
  throw new TurnlogError('forbidden', detail, { path: 'expiresAt' });
}

function manages(caller: KeyHolder, tenant: string): boolean {
  return caller.tenant === defaultTenant || caller.tenant === tenant;
}

function onlyForOperators(path: string): TurnlogError {
  const detail = `${path}: only an admin of the "${defaultTenant}" tenant may choose it. Leave it out.`;
  return new TurnlogError('forbidden', detail, { path });
}
