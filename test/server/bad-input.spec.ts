import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ErrorCode } from '#contracts';
import { TestServer } from '../support/server.js';
import { expectProblem, said } from './fixtures.js';

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.close());

const hello = said('Hello.');
const append = (id: string, body: unknown, headers?: Record<string, string>) =>
  server.request('POST', `/v1/conversations/${id}/messages`, { body, headers });

describe('a bad append', () => {
  it.each<[string, unknown, ErrorCode, string]>([
    ['malformed JSON', '{"messages": [{"role": "user"', 'invalid_request', 'body'],
    ['a list for a body', hello.messages, 'invalid_request', 'body'],
    ['null for a body', 'null', 'invalid_request', 'body'],
    ['no body', undefined, 'invalid_request', 'messages'],
    ['Latin-1', Buffer.from(JSON.stringify(said('café')), 'latin1'), 'invalid_request', 'body'],
    ['an unknown field', { ...hello, mesages: [] }, 'invalid_request', 'mesages'],
    ['another id in the body', { ...hello, conversationId: 'other' }, 'invalid_request', 'conversationId'],
    [
      'an unknown role',
      { messages: [...hello.messages, { role: 'robot', content: 'Hi.' }] },
      'invalid_request',
      'messages[1].role',
    ],
    [
      'a result with no call',
      { messages: [...hello.messages, { role: 'tool', tool_call_id: 'x', content: '1' }] },
      'invalid_request',
      'messages[1]',
    ],
    ['deep nesting', `{"messages":${'['.repeat(100_000)}`, 'invalid_request', 'body'],
    ['10,001 messages', { messages: Array(10_001).fill(hello.messages[0]) }, 'too_large', 'messages'],
    ['a body over 32 MiB', Buffer.alloc(32 * 1024 * 1024 + 1, ' '), 'too_large', 'body'],
  ])('with %s names the field and stores nothing', async (name, body, code, path) => {
    const id = encodeURIComponent(name);
    const answer = await append(id, body);
    expectProblem(answer, code);
    expect(answer.body.path.slice(0, path.length)).toBe(path);
    expectProblem(await server.request('GET', `/v1/conversations/${id}`), 'not_found');
  });
});

it('says what budget would do', async () => {
  await append('budget', said('A question that takes more than five tokens to ask.'));
  const context = (budget: number) =>
    server.request('POST', '/v1/conversations/budget/context', { body: { budget } });
  const refused = await context(5);
  expectProblem(refused, 'budget_too_small');
  expect((await context(refused.body.requiredTokens)).status).toBe(200);
});

it.each<[string, string, ErrorCode, string?]>([
  ['GET', '/v1/conversations?limit=ten', 'invalid_request', 'limit'],
  ['GET', '/v1/conversations?limit=1001', 'invalid_request', 'limit'],
  ['GET', '/v1/conversations?limit=1&limit=2', 'invalid_request', 'limit'],
  ['GET', '/v1/conversations?user=1', 'invalid_request', 'user'],
  ['GET', '/v1/conversations?since=yesterday', 'invalid_request', 'since'],
  ['GET', '/v1/conversations/c/events/follow?live=maybe', 'invalid_request', 'live'],
  ['PUT', '/v1/conversations/c/turns/first', 'invalid_request', 'turn'],
  ['GET', '/v1/conversations/100%', 'invalid_request', 'url'],
  ['GET', '/v1/conversations/%ff', 'invalid_request', 'url'],
  ['GET', `/v1/conversations/${'a'.repeat(201)}`, 'invalid_request', 'conversationId'],
  ['GET', `/v1/conversations/${'a'.repeat(20_000)}`, 'too_large'],
  ['GET', '/v1/nothing', 'not_found'],
  ['PATCH', '/v1/conversations/c', 'not_found'],
])('answers the bad URL number %# with a problem', async (method, url, code, path) => {
  expectProblem(await server.request(method, url), code, path);
});

it('answers bad headers, and what is not HTTP, with a problem', async () => {
  expectProblem(await append('c', hello, { 'content-type': 'json' }), 'invalid_request', 'Content-Type');
  expectProblem(
    await append('c', hello, { 'content-encoding': 'gzip' }),
    'invalid_request',
    'Content-Encoding',
  );
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  socket.write('hello\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*problem\+json.*"code":"invalid_request"/s);
});

it('applies the limits that it was given, also to a body of unstated length', async () => {
  const env = {
    TURNLOG_MAX_REQUEST_BYTES: '2000',
    TURNLOG_MAX_MESSAGES: '1',
    TURNLOG_MAX_JSON_DEPTH: '8',
    TURNLOG_MAX_ID_LENGTH: '300',
  };
  const small = await TestServer.start({ env });
  const path = `/v1/conversations/${'a'.repeat(300)}/messages`;
  const post = (body: unknown) => small.request('POST', path, { body });
  expect((await post(hello)).status).toBe(200);
  expectProblem(await post({ messages: [...hello.messages, ...hello.messages] }), 'too_large', 'messages');
  expectProblem(await post({ messages: [{ ...hello.messages[0], extra: [[[[[[]]]]]] }] }), 'invalid_request');
  const body = new Blob([JSON.stringify(said('a'.repeat(2000)))]).stream();
  const chunked = await fetch(small.url + path, { method: 'POST', body, duplex: 'half' });
  expect(await chunked.json()).toMatchObject({ code: 'too_large', path: 'body' });
  await small.close();
});

describe('odd but ordinary input', () => {
  it.each(['a/b', '100%', '%2F', 'a b+c?d#e;f&g=h', 'Zoë@example.com', '\0', '__proto__', '😀'.repeat(200)])(
    'keeps the id %j',
    async (conversationId) => {
      await server.client.appendMessages({ conversationId, ...hello });
      expect(await server.client.getConversation({ conversationId })).toMatchObject({
        conversationId,
        lastTurn: 1,
      });
    },
  );

  it.each([
    ['NUL', 'a\0b'],
    ['a lone surrogate', 'a\ud83db'],
    ['a special token', '<|endoftext|>'],
    ['100,000 characters without a space', 'a'.repeat(100_000)],
  ])('stores and counts %s', async (conversationId, content) => {
    await server.client.appendMessages({ conversationId, ...said(content) });
    const [stored] = (await server.client.listTurns({ conversationId })).turns[0]!.messages;
    expect(stored!.message).toEqual({ role: 'user', content });
    expect(stored!.tokens).toBeGreaterThan(0);
  });

  it('gives a message back byte for byte', async () => {
    const message = '{"role": "user", "content": "\\u0041", "x": {"2": 12345678901234567890, "1": 1.0}}';
    await append('exact', `{"messages": [${message}]}`);
    expect((await server.request('GET', '/v1/conversations/exact/turns')).text).toContain(message);
  });

  it.each([undefined, 'application/x-www-form-urlencoded', 'text/plain', 'application/json; charset=UTF-8'])(
    'reads JSON with a BOM and the content type %s',
    async (type) => {
      const body = Buffer.from(`\uFEFF${JSON.stringify(hello)}\r\n`);
      const headers: Record<string, string> = type ? { 'content-type': type } : {};
      const answer = await fetch(`${server.url}/v1/conversations/types/messages`, {
        method: 'POST',
        body,
        headers,
      });
      expect(await answer.json()).toHaveProperty('messageIds');
    },
  );

  it('takes an empty body as {}, a field in the query of a POST, and an unescaped offset', async () => {
    await append('lenient', hello);
    expect((await server.request('POST', '/v1/conversations/lenient/drift', { body: '' })).body).toEqual({
      lost: [],
    });
    expect((await server.request('POST', '/v1/conversations/lenient/compact?wait=true')).body.done).toBe(
      true,
    );
    expect((await server.request('GET', '/v1/conversations?since=2020-01-01T00:00:00+02:00')).status).toBe(
      200,
    );
  });

  it('answers a retry with the same Idempotency-Key as it did the first time', async () => {
    const first = await append('retry', hello, { 'Idempotency-Key': 'k' });
    expect((await append('retry', hello, { 'Idempotency-Key': 'k' })).body).toEqual(first.body);
    expectProblem(await append('retry', said('Other.'), { 'Idempotency-Key': 'k' }), 'idempotency_conflict');
  });
});
