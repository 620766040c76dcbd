import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { patiently } from '../server/fixtures.js';
import { type App, call, formats, proxySuite, routes, user } from './fixtures.js';
import { chunkOf, eventOf, signatureOf } from './wire.js';

const suite = proxySuite();
const question = [user('A poem?')];
const poem = { text: 'Roses are red, violets are blue.' };

/** The events up to the one with these words. */
const through = (events: string[], words: string) =>
  events.slice(0, events.findIndex((event) => event.includes(words)) + 1);

async function readUntil(stream: AsyncIterable<unknown>, words: string) {
  const events = stream[Symbol.asyncIterator]();
  while (!JSON.stringify((await events.next()).value).includes(words));
  return events;
}

const replyOf = async (app: App) => (await app.chat.listTurns()).turns[0].messages[1];

describe.each(formats)('%s', (format) => {
  it('passes a stream on byte for byte, however it is cut, and stores the same reply as without one', async () => {
    const said = { thinking: 'Hm…', text: 'Été 🚆', calls: [call('a'), call('b', 'Tromsø')] };
    const [streamed, whole] = [suite.app(format), suite.app(format)];
    let sent = '';
    suite.upstream.next(async ({ eventsOf, begin, response }) => {
      await begin([]);
      const bytes = Buffer.from((sent = `: hello\n\n${eventsOf(said).join('')}`.replaceAll('\n', '\r\n')));
      for (let at = 0; at < bytes.length; at += 3) response.write(bytes.subarray(at, at + 3));
      response.end();
    }, said);
    const fields = { stream: true, stream_options: { include_usage: true } };
    const response = await streamed.create(question, fields).asResponse();
    expect(await response.text()).toBe(sent);
    await whole.ask(question);

    const reply = await replyOf(streamed);
    expect(reply.message).toEqual((await replyOf(whole)).message);
    expect(reply).toMatchObject({
      model: 'scripted-2026',
      receiptId: response.headers.get('turnlog-receipt'),
    });
    expect(JSON.stringify(reply.message)).toContain(format === 'openai' ? 'Hm…' : signatureOf('Hm…'));
    expect(await streamed.stored()).toEqual([['A poem?', 'Été 🚆 a() b()']]);
  });

  it('has stored the reply by the time that the app sees its finish reason', async () => {
    const app = suite.app(format);
    const finish = format === 'openai' ? '"stop"' : 'end_turn';
    suite.upstream.next(async ({ eventsOf, begin, response }) => {
      await begin(eventsOf(poem).slice(0, -1));
      await sleep(100);
      response.end(eventsOf(poem).at(-1));
    });
    await readUntil(await app.create(question, { stream: true }), finish);
    expect(await app.stored()).toEqual([['A poem?', poem.text]]);
  });

  it('cancels the upstream when the app leaves, keeps the half as stopped, and replaces it on a retry', async () => {
    const app = suite.app(format);
    suite.upstream.next(({ eventsOf, begin }) => begin(through(eventsOf(poem), 're red,')));
    const events = await readUntil(await app.create(question, { stream: true }), 're red,');
    await events.return!();
    await suite.upstream.last.closed;
    await expect.poll(() => app.stored(), patiently).toEqual([['A poem?', 'Roses are red, [stopped]']]);
    await app.ask(question);
    expect(await app.stored()).toEqual([['A poem?', 'Noted.']]);
  });

  it('cancels an upstream that has not begun to answer', async () => {
    const [app, leave] = [suite.app(format), new AbortController()];
    const held = suite.upstream.hold();
    const asking = app.ask(question, {}, { signal: leave.signal }).catch(() => 'left');
    const { closed } = await held;
    leave.abort();
    await Promise.all([closed, asking]);
    expect(await app.stored()).toEqual([['A poem?']]);
  });

  it.each([
    ['drops the connection', (response: any) => response.destroy(), /broke off/],
    ['ends early', (response: any) => response.end('data: {"cho'), /broke off/],
    [
      'sends an error',
      (response: any) => response.end(eventOf({ type: 'error', error: { message: 'Overloaded' } })),
      /Overloaded/,
    ],
  ])('fails the stream and sends no partial call again when the upstream %s', async (_, fail, message) => {
    const app = suite.app(format);
    suite.upstream.next(async ({ eventsOf, begin, response }) => {
      await begin(through(eventsOf({ text: 'Let me.', calls: [call('a')] }), 'city'));
      fail(response);
    });
    await expect(app.ask(question, { stream: true })).rejects.toThrow(message);
    expect(await app.stored()).toEqual([['A poem?', 'Let me. a() [error]']]);
    await app.ask([user('Hello?')]);
    expect(suite.prompt()).toEqual(['A poem?', 'Let me.', 'Hello?']);
  });

  it('takes a reply for whole where only the closing event is missing', async () => {
    const app = suite.app(format);
    suite.upstream.next(({ eventsOf, begin, response }) =>
      begin(eventsOf(poem).slice(0, -1)).then(() => response.end()),
    );
    await (await app.create(question, { stream: true }).asResponse()).text();
    expect(await app.stored()).toEqual([['A poem?', poem.text]]);
  });

  it('reads an answer that is compressed unasked', async () => {
    const app = suite.app(format);
    suite.upstream.next(({ eventsOf, response }) => {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' });
      response.end(gzipSync(eventsOf(poem).join('')));
    });
    await app.ask(question, { stream: true });
    expect(await app.stored()).toEqual([['A poem?', poem.text]]);
  });
});

it.each([false, true])('stores a refusal, and the first of several choices (stream: %s)', async (stream) => {
  const app = suite.app('openai');
  suite.upstream.next({ refusal: 'I cannot help with that.' }, poem);
  const refused = await app.ask(question, { stream });
  await app.ask([...question, refused, user('Please?')], { stream, n: 3 });
  expect((await app.stored()).map(([, reply]) => reply)).toEqual(['I cannot help with that.', poem.text]);
});

it('tells calls apart by their ids where a server gives no index, and keeps what it adds to them', async () => {
  const app = suite.app('openai');
  const extra_content = { google: { thought_signature: 'sig' } };
  const calls = ['a', 'b'].map((id) => ({
    id,
    function: { name: 'weather', arguments: '{}' },
    extra_content,
  }));
  suite.upstream.next(async ({ begin, response }) => {
    await begin(calls.map((piece) => chunkOf({ role: 'assistant', tool_calls: [piece] }, 'stop')));
    response.end('data: [DONE]');
  });
  await (await app.create(question, { stream: true }).asResponse()).text();
  expect((await replyOf(app)).message).toMatchObject({ tool_calls: calls });
});

it('stores all of a reply that comes as lists of parts and then as strings, and sends it on', async () => {
  const app = suite.app('openai');
  const text = (words: string) => ({ type: 'text', text: words });
  const thinking = (words: string) => ({ type: 'thinking', thinking: [text(words)] });
  const pieces = ['', [thinking('A storm')], [thinking(' is due.'), text('The')], ' pass is', ' shut.'];
  suite.upstream.next(async ({ begin, response }) => {
    await begin([...pieces.map((content) => chunkOf({ content })), chunkOf({ content: '' }, 'stop')]);
    response.end('data: [DONE]');
  });
  await (await app.create(question, { stream: true }).asResponse()).text();
  const reply = { role: 'assistant', content: [thinking('A storm is due.'), text('The pass is shut.')] };
  expect((await replyOf(app)).message).toEqual(reply);
  expect((await app.chat.buildContext({ budget: 500 })).messages).toEqual([...question, reply]);
});

it('reads from the upstream no faster than the app reads', async () => {
  const held = suite.upstream.hold();
  const asking = request(suite.server.url + routes.openai, {
    method: 'POST',
    headers: { 'turnlog-conversation': 'slow reader' },
  }).end(JSON.stringify({ messages: question, stream: true }));
  const answered = once(asking, 'response') as Promise<[IncomingMessage]>;
  const { begin, response, closed } = await held;
  await begin([]);
  const [answer] = await answered;

  const comment = `: ${'x'.repeat(1 << 20)}\n\n`;
  let megabytes = 0;
  for (let isTaken = true; isTaken && megabytes < 100; megabytes++) {
    response.write(comment);
    isTaken = await Promise.race([once(response, 'drain').then(() => true), sleep(300, false)]);
  }
  expect(megabytes).toBeLessThan(100);
  answer.destroy();
  await closed;
});
