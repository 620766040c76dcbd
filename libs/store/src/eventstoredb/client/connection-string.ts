import type { Credentials, EndPoint } from '@eventstore/db-client';
import { parseConnectionString } from '@eventstore/db-client/dist/Client/parseConnectionString.js';
import { StoreRefused } from '../../ports/errors.js';

export interface ConnectionString {
  /** What the client is given. It has no credentials, since the client's warnings print it. */
  readonly url: string;
  readonly credentials: Credentials | undefined;
  readonly hosts: readonly EndPoint[];
  readonly usesTls: boolean;
  readonly caFile: string | undefined;
  /** Whether it had `tlsVerifyCert=false`. The client verifies anyway, and would warn on each reconnection. */
  readonly asksNotToVerify: boolean;
}

const noVerification = /^tls[_-]?verify[_-]?cert=false$/i;

export function readConnectionString(text: string): ConnectionString {
  const [, scheme = '', login = '', address = '', query = ''] =
    /^([^:]+:\/\/)([^:]+:[^@]+@)?([^?]*)\??(.*)$/s.exec(text.trim()) ?? [];
  const settings = query.split('&').filter(Boolean);
  const kept = settings.filter((setting) => !noVerification.test(setting));
  const url = scheme + address + (kept.length > 0 ? `?${kept.join('&')}` : '');
  try {
    const { hosts, tls, tlsCAFile } = parseConnectionString(url);
    return {
      url,
      credentials: parseConnectionString(`esdb://${login}host`).defaultCredentials,
      hosts,
      usesTls: tls !== false,
      caFile: tlsCAFile,
      asksNotToVerify: kept.length < settings.length,
    };
  } catch {
    // The client's message would repeat parts of the string, which may be a mistyped password.
    throw new StoreRefused(
      'The event store needs a connection string such as esdb://localhost:2113?tls=false, also for KurrentDB.',
    );
  }
}
