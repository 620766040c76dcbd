import type { ServerResponse } from 'node:http';
import { Readable, Writable } from 'node:stream';
import fc from 'fast-check';
import { expect } from 'vitest';
import { writeJson } from '#contracts';
import type { Provider } from '../../apps/server/src/providers/provider.js';
import type { Reply } from '../../apps/server/src/proxy/history/record-reply.js';
import { Relay } from '../../apps/server/src/proxy/relay.js';

/** How a stream is spelled, and the sizes of the chunks that its bytes arrive in, over and over. */
export const framings = fc.record({
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  afterColon: fc.constantFrom(' ', ''),
  comment: fc.constantFrom('', ': keep-alive\n\n'),
  sizes: fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 400 })), {
    minLength: 1,
  }),
});
export type Framing = typeof framings extends fc.Arbitrary<infer Value> ? Value : never;
const plainFraming: Framing = { lineEnd: '\n', afterColon: ' ', comment: '', sizes: [Infinity] };

/** The reply that the relay records of these chunks. It must pass every byte on. */
async function relay(
  provider: Provider,
  type: string,
  chunks: Buffer[],
): Promise<Reply & { messages: any[] }> {
  const passed: Buffer[] = [];
  const sink = new Writable({ write: (chunk, _encoding, done) => (passed.push(chunk), done()) });
  const response = Object.assign(sink, { writeHead: () => sink, flushHeaders() {} });
  const answer = { status: 200, headers: { 'content-type': type }, body: Readable.from(chunks) };
  const recorded: Reply[] = [];
  await new Relay(answer, response as unknown as ServerResponse, {
    reader: provider.readerFor({}, undefined),
    record: async (reply) => void recorded.push(reply),
    signal: new AbortController().signal,
    maxBytes: 1 << 20,
  }).run();
  expect(Buffer.concat(passed).toString()).toBe(Buffer.concat(chunks).toString());
  expect(recorded).toHaveLength(1);
  return JSON.parse(writeJson(recorded[0]));
}

export function unstreamedReply(provider: Provider, answer: object) {
  return relay(provider, 'application/json', [Buffer.from(JSON.stringify(answer))]);
}

/** An event is an object, or the text of its data. */
export function streamedReply(provider: Provider, events: any[], framing = plainFraming) {
  const { lineEnd, afterColon, comment, sizes } = framing;
  const text = events.map((event) => {
    const name = event.type ? `event:${afterColon}${event.type}\n` : '';
    return `${comment}${name}data:${afterColon}${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
  });
  const bytes = Buffer.from(text.join('').replaceAll('\n', lineEnd));
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1)!.length)
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  return relay(provider, 'text/event-stream', chunks);
}

/** Few letters, so that a piece often equals the one before it. They take one to four bytes. */
export const piece = fc.string({
  unit: fc.constantFrom('a', 'é', ' ', '語', '🚆'),
  minLength: 1,
  maxLength: 2,
});

/** Mixes several lists, and keeps the order within each. */
export function interleaved<Item>(lists: Item[][], choices: Iterator<number>): Item[] {
  const waiting = lists.filter((list) => list.length > 0).map((list) => [...list]);
  const mixed: Item[] = [];
  while (waiting.length > 0) {
    const at = choices.next().value % waiting.length;
    mixed.push(waiting[at].shift()!);
    if (waiting[at].length === 0) waiting.splice(at, 1);
  }
  return mixed;
}
