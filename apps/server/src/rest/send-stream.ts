import { once } from 'node:events';
import type { FastifyReply } from 'fastify';
import { type JsonStream, streamTypes, writeJsonLine } from '#contracts';

/** Many clients read nothing until their upload ends. Waiting for them to read would stall both sides. */
const maxUnreadDuringUploadBytes = 64 * 1024 * 1024;

/** Sends NDJSON. It rejects, with nothing sent, if the first line fails. */
export async function sendLines(
  reply: FastifyReply,
  items: AsyncIterable<unknown>,
  signal: AbortSignal,
): Promise<void> {
  for await (const item of items) {
    open(reply, streamTypes.lines);
    await write(reply, writeJsonLine(item), signal);
  }
  open(reply, streamTypes.lines);
  reply.raw.end();
}

/** Sends one JSON answer, a piece at a time. */
export async function sendJson(
  reply: FastifyReply,
  { pieces }: JsonStream,
  signal: AbortSignal,
): Promise<void> {
  for await (const piece of pieces) {
    open(reply, 'application/json');
    await write(reply, piece, signal);
  }
  reply.raw.end();
}

/** Sends server-sent events, each with its revision as its id. */
export async function sendEvents(
  reply: FastifyReply,
  events: AsyncIterable<{ revision: number }>,
  signal: AbortSignal,
  heartbeatMs: number,
): Promise<void> {
  const sendHeartbeat = (): void => {
    if (!reply.raw.writableNeedDrain) reply.raw.write(':\n\n');
  };
  open(reply, streamTypes.events);
  sendHeartbeat();
  const timer = setInterval(sendHeartbeat, heartbeatMs);
  try {
    for await (const event of events) {
      await write(reply, `id: ${event.revision}\ndata: ${writeJsonLine(event)}\n`, signal);
    }
    reply.raw.end();
  } finally {
    clearInterval(timer);
  }
}

/** Delivers what was written, but not the final chunk, so that the client sees that the stream is incomplete. */
export function abortStream({ raw }: FastifyReply): void {
  raw.socket?.destroySoon();
}

function open(reply: FastifyReply, type: string): void {
  if (reply.raw.headersSent) return;
  reply.hijack().raw.writeHead(200, {
    'content-type': `${type}; charset=utf-8`,
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
    'x-request-id': reply.request.id,
  });
}

/** The next item is not read from the log until the reader has room for it. */
async function write({ raw, request }: FastifyReply, text: string, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  if (raw.write(text)) return;
  if (request.method === 'POST' && raw.writableLength < maxUnreadDuringUploadBytes) return;
  await once(raw, 'drain', { signal });
}
