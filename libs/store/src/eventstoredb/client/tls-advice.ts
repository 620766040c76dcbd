import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import type { EndPoint } from '@eventstore/db-client';
import { reasonOf } from '../../ports/errors.js';
import type { ConnectionString } from './connection-string.js';

const handshakeMs = 2_000;
/** What OpenSSL makes of an answer in plain text. A mere hang-up may be a proxy's, whose server is down. */
const plainAnswer = /wrong version number|packet length too long/;

type Handshake =
  | { readonly speaksTls: false }
  | { readonly speaksTls: true; readonly problem: string | undefined; readonly names: string | undefined };

/**
 * Which setting to change, where TLS is why a connection failed. It tries a handshake of its own, because the
 * client's errors vary with the server, and discovery hides them altogether.
 */
export async function tlsAdvice(settings: ConnectionString): Promise<string | undefined> {
  const { hosts, usesTls, caFile, asksNotToVerify } = settings;
  let authority: Buffer | undefined;
  try {
    if (usesTls && caFile !== undefined) authority = readFileSync(caFile);
  } catch (error) {
    return `tlsCAFile names a file that cannot be read (${reasonOf(error)}). Correct its path.`;
  }

  const handshake = (await Promise.all(hosts.map((host) => shakeHands(host, authority)))).find(Boolean);
  if (!handshake) return undefined;
  if (!handshake.speaksTls) {
    return usesTls
      ? 'the server does not speak TLS. If it is meant to run insecure, add tls=false to the connection string, as in esdb://localhost:2113?tls=false.'
      : undefined;
  }
  if (!usesTls) return 'the server expects TLS. Remove tls=false from the connection string.';
  if (handshake.problem === undefined) return undefined;
  const advice = certificateAdvice(handshake.problem, handshake.names);
  return asksNotToVerify ? `${advice} tlsVerifyCert=false has no effect.` : advice;
}

function certificateAdvice(problem: string, names = 'another name'): string {
  if (problem === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return `the server's certificate is for ${names}. Use such a name as the host in the connection string.`;
  if (problem === 'CERT_HAS_EXPIRED' || problem === 'CERT_NOT_YET_VALID')
    return "the server's certificate is not valid at this time. Renew it, or correct this machine's clock.";
  return `the server's certificate is not trusted (${problem}). Name the authority that signed it in the connection string, as tlsCAFile=/path/to/ca.crt.`;
}

/** Undefined where the host tells nothing. No data is sent, so an untrusted certificate can be looked at. */
function shakeHands({ address, port }: EndPoint, ca: Buffer | undefined): Promise<Handshake | undefined> {
  const servername = isIP(address) ? undefined : address;
  const socket = connect({
    host: address,
    port,
    servername,
    ca,
    ALPNProtocols: ['h2'],
    rejectUnauthorized: false,
  });
  return new Promise<Handshake | undefined>((resolve) => {
    socket.setTimeout(handshakeMs, () => resolve(undefined));
    socket.on('error', ({ message }: Error) =>
      resolve(plainAnswer.test(message) ? { speaksTls: false } : undefined),
    );
    socket.on('secureConnect', () =>
      resolve({
        speaksTls: true,
        problem: socket.authorized ? undefined : String(socket.authorizationError),
        names: socket.getPeerCertificate().subjectaltname,
      }),
    );
  }).finally(() => socket.destroy());
}
