import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { scopes, TurnlogError } from '#contracts';
import { type Caller, defaultTenant } from '#memory';
import { Config } from '../config/config.js';
import { ApiKeys } from './api-keys.js';
import { type BrowserHeaders, refuseOtherSites } from './keyless.js';

export interface Credentials extends BrowserHeaders {
  readonly key?: string | undefined;
}

export interface KeyHolder extends Caller {
  readonly requestsPerMinute?: number | undefined;
  readonly expiresAt?: string | undefined;
}

const anonymous: Caller = { tenant: defaultTenant, actor: 'anonymous', scopes };

/** The key in an `Authorization` header. Another scheme, such as `Basic`, is meant for a proxy in front. */
export function bearerKey(authorization: string | undefined): string | undefined {
  return authorization === undefined ? undefined : /^bearer +(.+)/i.exec(authorization)?.[1];
}

export function credentialsOf(headers: IncomingHttpHeaders): Credentials {
  const { authorization, host, origin } = headers;
  return { key: bearerKey(authorization), host, origin, fetchSite: headers['sec-fetch-site'] };
}

@Injectable()
export class Authenticator {
  constructor(
    private readonly keys: ApiKeys,
    private readonly config: Config,
  ) {}

  async authenticate(credentials: Credentials): Promise<KeyHolder> {
    if (credentials.key === undefined) {
      if (!(await this.keys.isKeyless())) {
        throw unauthenticated('This server needs an API key. Send it as "Authorization: Bearer KEY".');
      }
      refuseOtherSites(credentials, this.config);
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
