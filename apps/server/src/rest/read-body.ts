import type { IncomingMessage } from 'node:http';
import {
  invalidField,
  type JsonObject,
  type Limits,
  readJson,
  tooManyBytes,
  type TurnlogError,
} from '#contracts';
import { isObject } from '#messages';
import { giveWay } from '#pacing';

const lineFeed = 0x0a;
const largeBodyLength = 1 << 20;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * The body as JSON, whatever its content type says. An empty body is `{}`. The type need not guard against forged
 * requests (CSRF): a browser never sends a key by itself, and a server with no keys checks `Origin`.
 */
export async function readJsonBody(request: IncomingMessage, limits: Limits): Promise<JsonObject> {
  const text = await readBody(request, limits.requestBytes);
  // Decoding and parsing a large body each take a while, and other requests need not wait for both at once.
  if (text.length > largeBodyLength) await giveWay();
  const body = text.trim() === '' ? {} : readJson(text, limits.jsonDepth);
  if (isObject(body)) return body;
  throw invalidField('body', 'expected a JSON object.');
}

export async function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  return decode([await readBytes(request, maxBytes)], 'body');
}

export async function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  refuseCompression(request);
  if (Number(request.headers['content-length']) > maxBytes) throw tooManyBytes('body', maxBytes);
  if (request.destroyed) throw cutShort();
  const chunks: Buffer[] = [];
  let bytes = 0;
  await new Promise<void>((resolve, reject) => {
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) return void chunks.push(chunk);
      // The rest is read and dropped, since closing now would keep many clients from seeing the answer.
      request.removeAllListeners('data');
      chunks.length = 0;
      reject(tooManyBytes('body', maxBytes));
    });
    request.on('end', resolve);
    request.on('error', () => reject(cutShort()));
  });
  if (bytes > largeBodyLength) await giveWay();
  return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
}

/** Reads no faster than the lines are taken. The limit applies to each line, so a body can be of any size. */
export async function* readLines(request: IncomingMessage, maxBytes: number): AsyncGenerator<string> {
  refuseCompression(request);
  let [line, pieces, bytes] = [1, [] as Buffer[], 0];
  const keep = (piece: Buffer): void => {
    bytes += piece.length;
    if (bytes > maxBytes) throw tooManyBytes(`line ${line}`, maxBytes);
    pieces.push(piece);
  };
  for await (let chunk of chunksOf(request)) {
    for (let end = chunk.indexOf(lineFeed); end >= 0; end = chunk.indexOf(lineFeed)) {
      keep(chunk.subarray(0, end));
      yield decode(pieces, `line ${line}`);
      [line, pieces, bytes, chunk] = [line + 1, [], 0, chunk.subarray(end + 1)];
    }
    keep(chunk);
  }
  if (bytes > 0) yield decode(pieces, `line ${line}`);
}

async function* chunksOf(request: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* request.iterator({ destroyOnReturn: false });
  } catch {
    throw cutShort();
  } finally {
    request.resume();
  }
}

function decode(chunks: readonly Buffer[], path: string): string {
  try {
    return utf8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
  } catch {
    throw invalidField(path, 'is not valid UTF-8. Save or send it as UTF-8.');
  }
}

function refuseCompression({ headers }: IncomingMessage): void {
  if ((headers['content-encoding'] ?? 'identity') === 'identity') return;
  throw invalidField('Content-Encoding', 'is not supported. Send the body uncompressed.');
}

function cutShort(): TurnlogError {
  return invalidField('body', 'ended early, as the connection closed.');
}
