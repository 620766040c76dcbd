import type { IncomingHttpHeaders } from 'node:http';
import type { Credentials } from '#service';

/** The key in an `Authorization` header. Another scheme, such as `Basic`, is meant for a proxy in front. */
export function bearerKey(authorization: string | undefined): string | undefined {
  return authorization === undefined ? undefined : /^bearer +(.+)/i.exec(authorization)?.[1];
}

export function credentialsOf(headers: IncomingHttpHeaders): Credentials {
  const { authorization, host, origin } = headers;
  return { key: bearerKey(authorization), host, origin, fetchSite: headers['sec-fetch-site'] };
}
