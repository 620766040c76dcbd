import { describe, expect, it } from 'vitest';
import { assistant, call, formats, providerKey, proxySuite, routes, tools, user } from './fixtures.js';
import { sendJson } from './upstream.js';

const suite = proxySuite();
const hello = [user('Hello.')];
const long = (turns: number) =>
  Array.from({ length: turns }, (_, turn) => [
    user(`Question ${turn}: ${'what of the trains and the hotels? '.repeat(4)}`),
    assistant(`Answer ${turn}: ${'they are booked and paid. '.repeat(4)}`),
  ]).flat();

function post(
  format: (typeof formats)[number],
  body: unknown,
  headers: Record<string, string> = {},
  query = '',
) {
  const named = { 'turnlog-conversation': 'raw', ...headers };
  return suite.server.request('POST', routes[format] + query, { body, headers: named });
}

describe.each(formats)('%s', (format) => {
  it('passes on the other fields as they were written, the query, and the headers meant for the provider', async () => {
    const others = '"seed":12345678901234567890,"logit_bias":{"9":1,"2":-1.0},"__proto__":{"a":1},"url":"x"';
    const headers = {
      'x-api-key': providerKey,
      'openai-project': 'p',
      cookie: 'a=b',
      'turnlog-budget': '900',
    };
    const answer = await post(
      format,
      `{${others},"messages":${JSON.stringify(hello)}}`,
      headers,
      '?beta=true',
    );
    const { text, url, headers: sent } = suite.upstream.last;
    expect(text).toContain(others);
    expect(url).toMatch(/\?beta=true$/);
    expect(sent).toMatchObject({ 'x-api-key': providerKey, 'openai-project': 'p' });
    expect(Object.keys(sent).filter((name) => /^(turnlog|cookie)/.test(name))).toEqual([]);
    expect(answer.headers.get('x-request-id')).toBe('req_1');
  });

  it('names a receipt that replays the prompt, with its tools and its reply', async () => {
    const app = suite.app(format);
    const fields = { system: 'Be brief.', tools: tools[format] };
    const { response } = await app.create(hello, fields).withResponse();
    const replayed = await app.chat.getReceipt({ receiptId: response.headers.get('turnlog-receipt') });
    const { messages, system } = suite.upstream.last.body;
    expect(replayed).toMatchObject({ exact: true, messages, tools: tools[format], replies: [{}] });
    expect(replayed.system).toEqual(system);
  });

  it("passes on the upstream's error with its status, body and headers, and stores no reply", async () => {
    const app = suite.app(format);
    const body = { type: 'error', error: { type: 'rate_limit_error', message: 'Slow down.' } };
    const headers = { 'retry-after': '7', 'x-should-retry': 'false', 'set-cookie': 'a=b' };
    suite.upstream.next(({ response }) => sendJson(response, 429, body, headers));
    const error = await app.ask(hello, { stream: true }, { maxRetries: 2 }).catch((thrown) => thrown);
    expect(error).toMatchObject({ status: 429, error: format === 'openai' ? body.error : body });
    expect(['retry-after', 'set-cookie'].map((name) => error.headers.get(name))).toEqual(['7', null]);
    expect(await app.stored()).toEqual([['Hello.']]);
  });

  it.each([
    ['hangs up', (response: any) => response.destroy()],
    ['stops inside its answer', (response: any) => response.write('{"id":', () => response.destroy())],
    ['answers a page', (response: any) => response.end('<html>')],
    ['redirects', (response: any) => response.writeHead(307, { location: '/elsewhere' }).end()],
  ])('answers 502 when the upstream %s', async (_, fail) => {
    const app = suite.app(format);
    suite.upstream.next(({ response }) => fail(response));
    await expect(app.ask(hello)).rejects.toMatchObject({
      status: 502,
      message: expect.stringContaining('Turnlog: '),
    });
    expect(await app.stored()).toEqual([['Hello.']]);
  });

  it.each<[string, unknown, Record<string, string>?]>([
    ['Turnlog-Conversation', { messages: hello }, { 'turnlog-conversation': '' }],
    ['Turnlog-Conversation', { messages: hello }, { 'turnlog-conversation': '50%' }],
    ['conversationId', { messages: hello }, { 'turnlog-conversation': 'x'.repeat(201) }],
    ['Turnlog-Budget', { messages: hello }, { 'turnlog-budget': '8k' }],
    ['Turnlog-History', { messages: hello }, { 'turnlog-history': 'some' }],
    ['body', '{"messages":'],
    ['body', []],
    ['messages', {}],
    ['messages', { messages: [] }],
    ['messages[1].role', { messages: [...hello, { role: 'robot', content: 'Beep.' }] }],
    ['model', { messages: hello, model: 4 }],
    ['max_tokens', { messages: hello, max_tokens: '9' }],
    ['tools', { messages: hello, tools: {} }],
  ])("refuses a bad %s in the provider's own shape", async (path, body, headers) => {
    const answer = await post(format, body, headers);
    expect(answer.status).toBe(400);
    expect(answer.body.error).toMatchObject({
      type: 'invalid_request_error',
      code: 'invalid_request',
      message: expect.stringContaining(`${path}: `),
    });
    expect(suite.upstream.calls).toEqual([]);
  });

  it('names a result with no call by its place in the request', async () => {
    const app = suite.app(format);
    const asking = app.ask([...hello, ...app.results({ gone: 'Rain.' })], { system: 'Be brief.' });
    await expect(asking).rejects.toThrow(`messages[${format === 'openai' ? 2 : 1}]: it answers a tool call`);
  });

  it('refuses what cannot fit, stores none of it, and says what would', async () => {
    const app = suite.app(format);
    await app.ask(hello);
    const fields = { model: 'gpt-4o', tools: tools[format], system: 'Be brief. '.repeat(50) };
    const within = (budget: number) =>
      app.ask([user('Hi.')], fields, { headers: { 'Turnlog-Budget': String(budget) } });
    const { status, error } = await within(100).catch((thrown) => thrown);
    const { code, requiredTokens } = error.error ?? error;
    expect([status, code, (await app.stored()).length]).toEqual([422, 'budget_too_small', 1]);
    await expect(within(requiredTokens - 1)).rejects.toMatchObject({ status: 422 });
    await within(requiredTokens);
    expect(suite.upstream.last.tokens).toBeLessThanOrEqual(requiredTokens);
  });
});

it.each<[string, object, Record<string, string>, number]>([
  ["a known model's window", { model: 'gpt-4', max_tokens: 5000 }, {}, 3192],
  [
    'the same, under a larger budget',
    { model: 'gpt-4', max_tokens: 5000 },
    { 'Turnlog-Budget': '7000' },
    3192,
  ],
  [
    'the budget, in a larger window',
    { model: 'gpt-4o', max_tokens: 5000 },
    { 'Turnlog-Budget': '2000' },
    2000,
  ],
  ['a given window', { max_completion_tokens: 1500 }, { 'Turnlog-Window': '4000' }, 2500],
  ['a given window, with no cap', { max_tokens: null }, { 'Turnlog-Window': '4000' }, 3000],
  ['the budget, where it is all that is known', { max_tokens: 500 }, { 'Turnlog-Budget': '2000' }, 1500],
  ['half an assumed window', { max_tokens: 32_000 }, {}, 4096],
])('leaves room for the output: %s', async (_, fields, headers, budget) => {
  const app = suite.app('openai', headers);
  await app.ask([...long(150), ...hello], fields);
  expect((await app.chat.listReceipts()).receipts).toMatchObject([{ budget }]);
  expect(suite.upstream.last.tokens).toBeLessThanOrEqual(budget);
});

it("takes the conversation's budget, less what a response schema needs", async () => {
  const app = suite.app('openai');
  await app.chat.putConversation({ settings: { budget: 1000 } });
  const schema = { description: 'word '.repeat(300) };
  await app.ask([...long(30), ...hello], { model: 'gpt-4o', response_format: { json_schema: { schema } } });
  const [{ budget }] = (await app.chat.listReceipts()).receipts;
  expect(1000 - budget).toBeGreaterThan(300);
  expect(1000 - budget).toBeLessThan(330);
});

it('recalls an old turn where it is asked to', async () => {
  const app = suite.app('openai', { 'Turnlog-Budget': '1500' });
  await app.chat.putConversation({ settings: { autoSummarize: false } });
  await app.ask([user('My locker is 4412.'), assistant('Noted.'), ...long(60), ...hello]);
  await app.ask([user('Which locker?')]);
  expect(suite.upstream.last.text).not.toContain('4412');
  await app.ask([user('My locker?')], {}, { headers: { 'Turnlog-Recall': 'true' } });
  expect(suite.upstream.last.text).toContain('4412');
});

it('takes any text for the conversation and its user', async () => {
  const headers = {
    'turnlog-conversation': encodeURIComponent('チャット/1'),
    'turnlog-user': 'ann@example.com',
  };
  await post('openai', { messages: hello }, headers);
  const conversation = await suite.server.client.getConversation({ conversationId: 'チャット/1' });
  expect(conversation).toMatchObject({ userId: 'ann@example.com', lastTurn: 1 });
});

it("keeps the system's cache mark, and only the newest of those that stored messages gather", async () => {
  const app = suite.app('anthropic');
  const marked = (text: string) => [{ type: 'text', text, cache_control: { type: 'ephemeral' } }];
  for (let turn = 1; turn <= 6; turn++)
    await app.ask([user(marked(`Turn ${turn}.`))], { system: marked('Hi.') });
  const { system, messages } = suite.upstream.last.body;
  expect(system).toEqual(marked('Hi.'));
  const withMarks = messages.filter((message: object) => JSON.stringify(message).includes('cache_control'));
  expect(withMarks).toEqual([4, 5, 6].map((turn) => user(marked(`Turn ${turn}.`))));
});

it('lets a model that binds its thinking drop it once the prefix has changed', async () => {
  const app = suite.app('anthropic', { 'anthropic-beta': 'own' });
  const fields = { model: 'claude-fable-5-1', thinking: { type: 'adaptive' } };
  await app.ask([user('The gate code is 5521.')], fields);
  suite.upstream.next({ thinking: 'Hm.', calls: [call('a')] });
  await app.ask(hello, fields);
  expect(suite.upstream.last.body.thinking).toEqual(fields.thinking);
  await app.chat.redact({ reason: 'A secret.', text: '5521' });
  await app.ask(app.results({ a: 'Rain.' }), fields);
  const { body, headers } = suite.upstream.last;
  expect(body.thinking).toEqual({
    type: 'adaptive',
    block_binding: { prefix_mismatch_behavior: 'drop_block' },
  });
  expect(headers['anthropic-beta']).toMatch(/^own,thinking-binding/);
});
