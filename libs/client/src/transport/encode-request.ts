import {
  invalidField,
  JsonText,
  type Operation,
  type OperationName,
  operations,
  pathFields,
  takesBody,
  writeJson,
  writeJsonLine,
} from '#contracts';

/** Each is one line of JSON text, or a value to write as one. Only an array can be sent from a browser. */
export type Lines = Iterable<string | object> | AsyncIterable<string | object>;

/** A request as text, in the parts that REST has. Every transport starts from it, so all refuse the same input. */
export interface EncodedRequest {
  readonly name: OperationName;
  /** The fields of the path. */
  readonly params: Readonly<Record<string, string>>;
  readonly query: Readonly<Record<string, string>>;
  readonly idempotencyKey: string | undefined;
  readonly body: string | undefined;
  /** Each ends with a line feed. Lines that are read as they are sent can be sent only once. */
  readonly lines: string[] | AsyncGenerator<string> | undefined;
  /** Whether sending it twice does no more than sending it once, whatever others do in between. */
  readonly isRepeatable: boolean;
}

export function encodeRequest(name: OperationName, request: object): EncodedRequest {
  const operation: Operation = operations[name];
  const fields: Record<string, unknown> = { ...request };
  const take = (field: string): unknown => {
    const value = fields[field];
    delete fields[field];
    return value;
  };

  const params = Object.fromEntries(
    pathFields(operation).map((field) => [field, segmentOf(field, take(field))]),
  );
  const takesIdempotencyKey = 'idempotencyKey' in operation.request.shape;
  const idempotencyKey = takesIdempotencyKey
    ? headerOf('idempotencyKey', take('idempotencyKey') ?? randomKey())
    : undefined;
  const lines = operation.takesLines && encodeLines(take('lines') as Lines);
  const [query, body] = takesBody(operation) ? [{}, writeJson(fields)] : [queryOf(fields), undefined];
  const onlyReads = operation.method === 'GET' || operation.scope === 'read' || operation.scope === 'audit';
  return { name, params, query, idempotencyKey, body, lines, isRepeatable: takesIdempotencyKey || onlyReads };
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
  return textOf(name, value);
}

function queryOf(fields: Record<string, unknown>): Record<string, string> {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [textOf(name, name), textOf(name, value)]));
}

function textOf(name: string, value: unknown): string {
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') {
    throw invalidField(name, 'expected a text, a number or a boolean.');
  }
  if (/\p{Surrogate}/u.test(String(value))) throw invalidField(name, 'holds half of a surrogate pair.');
  return String(value);
}

function encodeLines(lines: Lines): string[] | AsyncGenerator<string> {
  const lineOf = (line: string | object): string =>
    writeJsonLine(typeof line === 'string' ? new JsonText(line) : line);
  if (Array.isArray(lines)) return lines.map(lineOf);
  if (typeof lines !== 'object' || lines === null)
    throw invalidField('lines', 'expected a list or an iterable of lines.');
  // Taken at once, because Node's readline drops the lines that it reads before anyone has its iterator.
  const iterator = Symbol.asyncIterator in lines && lines[Symbol.asyncIterator]();
  return (async function* () {
    for await (const line of iterator ? { [Symbol.asyncIterator]: () => iterator } : lines)
      yield lineOf(line);
  })();
}

/** A page served over plain HTTP has no `crypto.randomUUID`. */
export function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36)).join('-');
}
