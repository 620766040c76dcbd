import { get, type IncomingMessage, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import { Memory } from '#memory';
import { TestServer } from '../support/server.js';
import { expectProblem, patiently, said, sampleOf } from './fixtures.js';

let server: TestServer;
beforeAll(async () => {
  const env = { TURNLOG_HEARTBEAT_MS: '20', TURNLOG_WORKERS: '0', TURNLOG_MAX_REQUEST_BYTES: '400000' };
  server = await TestServer.start({ env });
});
afterAll(() => server.close());

const open = (path: string, headers = {}) =>
  new Promise<IncomingMessage>((resolve) => get(server.url + path, { headers }, resolve));
const idsIn = (text: string) => Array.from(text.matchAll(/^id: (\d+)$/gm), ([, id]) => Number(id));
const inFlight = async () =>
  sampleOf((await server.request('GET', '/metrics')).text, 'turnlog_calls_in_flight');

describe('following events', () => {
  it('resumes after Last-Event-ID, goes on live, beats while idle, and ends when the reader leaves', async () => {
    const chat = server.client.conversation('live');
    for (const content of ['One.', 'Two.']) await chat.appendMessages(said(content));
    const { revision } = await chat.getConversation();
    const headers = { accept: 'text/event-stream', 'last-event-id': String(revision - 1) };
    const answer = await open('/v1/conversations/live/events?fromRevision=0', headers);
    expect(answer.headers['content-type']).toMatch(/^text\/event-stream/);
    let text = '';
    answer.on('data', (chunk) => (text += chunk));

    await chat.appendMessages(said('Three,\nover two lines.'));
    await expect.poll(() => idsIn(text), patiently).toEqual([revision, revision + 1]);
    await expect.poll(() => text, patiently).toMatch(/two lines.*\n\n(:\n\n){2}/);
    answer.destroy();
    await expect.poll(inFlight, patiently).toBe(0);
  });

  it('answers a problem, and no stream, for what cannot be followed', async () => {
    expectProblem(await server.request('GET', '/v1/conversations/none/events/follow'), 'not_found');
    expectProblem(await server.request('GET', '/v1/conversations/none/export'), 'not_found');
    const headers = { 'last-event-id': 'x' };
    const answer = await server.request('GET', '/v1/conversations/live/events/follow', { headers });
    expectProblem(answer, 'invalid_request', 'Last-Event-ID');
  });

  it('takes events from the log no faster than a slow reader reads, and loses none', async () => {
    const chat = server.client.conversation('slow');
    for (let turn = 0; turn < 160; turn++) await chat.appendMessages(said('word '.repeat(50_000)));
    const { revision } = await chat.getConversation();

    let taken = 0;
    const spy = vi.spyOn(Memory.prototype, 'execute').mockImplementationOnce(async function (
      this: Memory,
      ...call
    ) {
      spy.mockRestore();
      const events = (await this.execute(...call)) as AsyncIterable<unknown>;
      return (async function* () {
        for await (const event of events) yield (taken++, event);
      })() as never;
    });
    const answer = await open('/v1/conversations/slow/events/follow?live=false');
    for (let before = -1; taken === 0 || taken > before; await sleep(300)) before = taken;
    // The sockets' own buffers hold a few of the 40 MB.
    expect(taken).toBeLessThan(revision / 2);

    const ids = idsIn((await answer.setEncoding('utf8').toArray()).join(''));
    expect(ids).toEqual(Array.from({ length: revision }, (_, index) => index + 1));
  });
});

describe('importing lines', () => {
  const line = (conversationId: string) => JSON.stringify({ conversationId, ...said('Café ☕') });

  /** Sends each piece apart. `complete` is false where the answer was cut off. */
  const upload = (pieces: Iterable<string | Buffer>) =>
    new Promise<{ results: any[]; complete: boolean }>((resolve, reject) => {
      const sending = request(`${server.url}/v1/imports`, { method: 'POST' }, (answer) => {
        let text = '';
        answer.setEncoding('utf8').on('data', (chunk) => (text += chunk));
        answer
          .on('error', () => {})
          .on('close', () => {
            resolve({
              results: text
                .trim()
                .split('\n')
                .map((result) => JSON.parse(result)),
              complete: answer.complete,
            });
          });
      }).on('error', reject);
      for (const piece of pieces) sending.write(piece);
      sending.end();
    });

  it('reads a BOM, CRLF, blank lines and characters split between chunks, and goes on after a bad line', async () => {
    const bytes = Buffer.from(`\uFEFF${line('a')}\r\n\r\n{oops\r\n${line('b')}`);
    const { results, complete } = await upload(Array.from(bytes, (byte) => Buffer.of(byte)));
    expect(results).toMatchObject([
      { line: 1, conversationId: 'a', added: 1 },
      { line: 3, error: { code: 'invalid_request' } },
      { line: 4, conversationId: 'b', added: 1 },
    ]);
    expect(complete).toBe(true);
    const { messages } = await server.client.buildContext({ conversationId: 'b', budget: 100 });
    expect(messages).toEqual(said('Café ☕').messages);
  });

  it('takes a body over the limit, as long as each line is within it', async () => {
    const lines = ['c', 'd'].map((id) => `${line(id)}${' '.repeat(300_000)}\n`);
    expect(await upload(lines)).toMatchObject({ results: [{ added: 1 }, { added: 1 }], complete: true });
  });

  it('says where it stopped, at a line that cannot be read', async () => {
    const { results } = await upload([`${line('e')}\n\n`, Buffer.from(`${line('f')}\n`, 'latin1')]);
    expect(results).toMatchObject([{ added: 1 }, { line: 3, error: { path: 'line 3' } }]);
  });

  it('cuts the answer off where the store fails half way, after the results so far', async () => {
    vi.spyOn(Memory.prototype, 'execute').mockResolvedValueOnce(
      (async function* () {
        yield { line: 1, added: 1 };
        throw new TurnlogError('store_unavailable', 'The disk is full.');
      })(),
    );
    expect(await upload([line('g')])).toEqual({ results: [{ line: 1, added: 1 }], complete: false });
  });

  it('answers a problem where the first line is over the limit', async () => {
    expectProblem(
      await server.request('POST', '/v1/imports', { body: 'a'.repeat(400_001) }),
      'too_large',
      'line 1',
    );
  });
});
