import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { pipeline, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Upstream } from '../providers/provider.js';

/** These headers describe one connection or one encoding of a body, so the proxy drops them in both directions. */
const hopByHop =
  /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|content-(length|encoding)|turnlog-.*)$/;
/** These request headers are meant for Turnlog itself. */
const notForUpstream =
  /^(host|expect|cookie|origin|referer|sec-.*|forwarded|x-forwarded-.*|x-real-ip|idempotency-key)$/;
/** These response headers would set a browser's policy for Turnlog's origin. */
const notForApp = /^(set-cookie|alt-svc|strict-transport-security|access-control-.*)$/;

const decoders = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** The upstream gave no answer that can be passed on. The message names neither its address nor a key. */
export class UpstreamError extends Error {
  override readonly name = 'UpstreamError';
}

export interface UpstreamAddress {
  readonly upstream: Upstream;
  readonly baseUrl: string;
  /** One that `routeOf` has found in a list. */
  readonly path: string;
}

export interface UpstreamRequest {
  readonly headers: IncomingHttpHeaders;
  readonly body: string | Buffer | undefined;
}

export interface UpstreamAnswer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** Rejects with an `UpstreamError` if it is cut off. */
  readonly body: AsyncIterable<Buffer>;
}

/** The app's own headers, its provider key among them. */
export function headersForUpstream({ headers }: IncomingMessage): IncomingHttpHeaders {
  return {
    ...passedOn(headers, notForUpstream),
    'accept-encoding': 'identity',
  };
}

/** Uses `node:http` because a reply can take longer than `fetch` would wait. Only the app ends the wait. */
export async function callUpstream(
  { upstream, baseUrl, path }: UpstreamAddress,
  from: IncomingMessage,
  { headers, body }: UpstreamRequest,
  signal: AbortSignal,
): Promise<UpstreamAnswer> {
  signal.throwIfAborted();
  const url = new URL(baseUrl);
  url.pathname = `${upstream.basePathOf(url.pathname.replace(/\/+$/, ''))}/${path}`;
  const configured = new Set(url.searchParams.keys());
  for (const [name, value] of new URLSearchParams(/\?.*/.exec(from.url ?? '')?.[0])) {
    if (!configured.has(name)) url.searchParams.append(name, value);
  }
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    send(url, { method: from.method, headers, signal }, resolve)
      .on('error', ({ code }: NodeJS.ErrnoException) => {
        reject(new UpstreamError(`There is no answer from ${upstream.variable} (${code}).`));
      })
      .end(body);
  });
  const { statusCode: status = 0 } = answer;
  // An SDK would follow a redirect with the unfitted request, and with its key for Turnlog.
  if (status >= 300 && status < 400) {
    answer.destroy();
    throw new UpstreamError(
      `The upstream answered with a redirect (${status}). Correct ${upstream.variable}.`,
    );
  }
  return { status, headers: passedOn(answer.headers, notForApp), body: bodyOf(answer) };
}

function passedOn(headers: IncomingHttpHeaders, withheld: RegExp): IncomingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return Object.fromEntries(
    Object.entries(headers).filter(
      ([name]) => !hopByHop.test(name) && !withheld.test(name) && !named.includes(name),
    ),
  );
}

/** Some gateways compress the answer although the request asks them not to. */
async function* bodyOf(answer: IncomingMessage): AsyncGenerator<Buffer> {
  const decoder = decoders.get(answer.headers['content-encoding'])?.();
  try {
    yield* decoder ? pipeline(answer, decoder, () => {}) : answer;
  } catch {
    throw replyInterrupted();
  }
}

export function replyInterrupted(): UpstreamError {
  return new UpstreamError('The upstream broke off before its reply was whole.');
}
