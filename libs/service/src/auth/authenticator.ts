import { Injectable } from '@nestjs/common';
import { scopes, TurnlogError } from '#contracts';
import { type Caller, defaultTenant } from '#memory';
import { AccessRules, type Credentials } from './access-rules.js';
import { ApiKeys } from './api-keys.js';

export interface KeyHolder extends Caller {
  readonly requestsPerMinute?: number | undefined;
  readonly expiresAt?: string | undefined;
}

const anonymous: Caller = { tenant: defaultTenant, actor: 'anonymous', scopes };

@Injectable()
export class Authenticator {
  constructor(
    private readonly keys: ApiKeys,
    private readonly rules: AccessRules,
  ) {}

  async authenticate(credentials: Credentials): Promise<KeyHolder> {
    if (credentials.key === undefined) {
      if (!(await this.keys.isKeyless())) {
        throw unauthenticated('This server needs an API key. Send it as "Authorization: Bearer KEY".');
      }
      this.rules.checkKeyless(credentials);
      return anonymous;
    }
    // Even a keyless server refuses an unknown key: its holder expects a tenant of their own.
    const key = await this.keys.identify(credentials.key);
    if (!key) throw unauthenticated('This server does not know the API key. Check the key and the URL.');
    if (key.revokedAt) throw unauthenticated('The API key has been revoked. Ask an admin for a new one.');
    const { tenant, keyId, requestsPerMinute, expiresAt } = key;
    if (expiresAt !== undefined && Date.parse(expiresAt) <= Date.now())
      throw unauthenticated(`The API key expired at ${expiresAt}. Ask an admin for a new one.`);
    return { tenant, actor: keyId, scopes: key.scopes, requestsPerMinute, expiresAt };
  }
}

function unauthenticated(detail: string): TurnlogError {
  return new TurnlogError('unauthenticated', detail);
}
