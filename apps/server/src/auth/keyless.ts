import { BlockList, isIP } from 'node:net';
import { invalidField, TurnlogError } from '#contracts';
import type { Credentials } from '#service';
import type { Config } from '../config/config.js';

// With no keys, whoever reaches the port may do anything. These rules keep that to programs on this machine.

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

function isLoopback(name: string): boolean {
  if (name === '127.0.0.1' || name === 'localhost') return true;
  return isIP(name) !== 0 && loopback.check(name, isIP(name) === 6 ? 'ipv6' : 'ipv4');
}

export function refuseOpenAddress({ host, allowKeyless }: Config): void {
  if (allowKeyless || isLoopback(host.toLowerCase())) return;
  throw invalidField(
    'TURNLOG_HOST',
    `with no API keys, anyone who reaches ${host} could read and erase everything. Make a key with ` +
      '"turnlog keys create --scopes all --local", or set TURNLOG_ALLOW_KEYLESS=true.',
  );
}

export function refuseOtherSites({ host, origin, fetchSite }: Credentials, config: Config): void {
  if (host !== undefined && !isOwnName(host, config)) {
    throw new TurnlogError(
      'forbidden',
      'A server with no API keys answers only as localhost. Add this name to TURNLOG_ALLOWED_HOSTS, or make a key.',
    );
  }
  const isOwnOrigin = origin === undefined || origin.replace(/^https?:\/\//, '') === host;
  if (!isOwnOrigin || fetchSite === 'cross-site' || fetchSite === 'same-site') {
    throw new TurnlogError(
      'forbidden',
      "A server with no API keys refuses other sites' pages. Call it from your back end.",
    );
  }
}

/** A page can point a name of its own at this machine (DNS rebinding), but it cannot own an address. */
function isOwnName(host: string, { allowKeyless, allowedHosts }: Config): boolean {
  const name = host.toLowerCase().replaceAll(/:\d+$|[[\]]/g, '');
  return isLoopback(name) || allowedHosts.includes(name) || (allowKeyless && isIP(name) !== 0);
}
