import {
  invalidField,
  JsonText,
  type Operation,
  pathFields,
  takesBody,
  writeJson,
  writeJsonLine,
} from '#contracts';
import type { Lines } from './calls.js';

export interface EncodedRequest {
  readonly target: string;
  readonly headers: Record<string, string>;
  /** Lines that are read as they are sent can be sent only once. */
  readonly body: string | AsyncGenerator<string> | undefined;
  /** Whether sending it twice does no more than sending it once, whatever others do in between. */
  readonly isRepeatable: boolean;
}

export function encodeRequest(operation: Operation, request: object): EncodedRequest {
  const fields: Record<string, unknown> = { ...request };
  const take = (name: string): unknown => {
    const value = fields[name];
    delete fields[name];
    return value;
  };

  let target = operation.path;
  for (const name of pathFields(operation)) target = target.replace(`{${name}}`, segmentOf(name, take(name)));

  const headers: Record<string, string> = {};
  const takesIdempotencyKey = 'idempotencyKey' in operation.request.shape;
  if (takesIdempotencyKey)
    headers['idempotency-key'] = headerOf('idempotencyKey', take('idempotencyKey') ?? randomKey());

  let body: EncodedRequest['body'];
  if (operation.takesLines) {
    headers['content-type'] = 'application/x-ndjson';
    body = bodyOf(take('lines') as Lines);
  }
  if (takesBody(operation)) {
    headers['content-type'] = 'application/json';
    body = writeJson(fields);
  } else target += queryOf(fields);

  const onlyReads = operation.method === 'GET' || operation.scope === 'read' || operation.scope === 'audit';
  return { target, headers, body, isRepeatable: takesIdempotencyKey || onlyReads };
}

/** Checks a header's value. HTTP would trim, refuse or garble anything but printable ASCII. */
export function headerOf(name: string, value: unknown): string {
  if (typeof value === 'string' && /^[!-~]([ -~]*[!-~])?$/.test(value)) return value;
  throw invalidField(name, 'must be printable ASCII, with no space at either end.');
}

function segmentOf(name: string, value: unknown): string {
  if (value == null || value === '') throw invalidField(name, 'is required.');
  // URL parsers resolve these, escaped or not, so the call would reach another route.
  if (value === '.' || value === '..') throw invalidField(name, `"${value}" cannot be part of a URL.`);
  return escape(name, value);
}

function queryOf(fields: Record<string, unknown>): string {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${escape(name, name)}=${escape(name, value)}`);
  return pairs.length === 0 ? '' : `?${pairs.join('&')}`;
}

function escape(name: string, value: unknown): string {
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') {
    throw invalidField(name, 'expected a text, a number or a boolean.');
  }
  if (/\p{Surrogate}/u.test(String(value))) throw invalidField(name, 'holds half of a surrogate pair.');
  return encodeURIComponent(value);
}

function bodyOf(lines: Lines): string | AsyncGenerator<string> {
  const lineOf = (line: string | object): string =>
    writeJsonLine(typeof line === 'string' ? new JsonText(line) : line);
  if (Array.isArray(lines)) return lines.map(lineOf).join('');
  if (typeof lines !== 'object') throw invalidField('lines', 'expected a list or an iterable of lines.');
  return (async function* () {
    for await (const line of lines) yield lineOf(line);
  })();
}

/** A page served over plain HTTP has no `crypto.randomUUID`. */
export function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36)).join('-');
}
