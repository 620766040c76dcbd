import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { toFile } from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { closeWithKeys } from '../server/fixtures.js';
import { TestServer } from '../support/server.js';
import { App, providerKey, proxySuite, user } from './fixtures.js';

const suite = proxySuite();
const hello = [user('Hello.')];

describe.each([
  ['openai/v1/chat/completions', { messages: hello }],
  ['openai/v1/responses', { input: hello }],
  ['anthropic/v1/messages', { messages: hello }],
])('options of %s', (path, messages) => {
  const post = (inUrl: string, fields: object = {}, headers?: Record<string, string>) =>
    suite.server.request('POST', `/proxy/${inUrl}${path}`, {
      body: { model: 'gpt-4o', ...messages, ...fields },
      headers,
    });
  const budgetsIn = async (conversationId: string) =>
    (await suite.server.client.listReceipts({ conversationId })).receipts.map(({ budget }) => budget);

  it('can be given in the base URL', async () => {
    const id = `チャット/openai ${randomUUID()}`;
    await post(`conversation/${encodeURIComponent(id)}/budget/900/user/ann/`);
    expect(await budgetsIn(id)).toEqual([900]);
    expect(await suite.server.client.getConversation({ conversationId: id })).toMatchObject({
      userId: 'ann',
    });
  });

  it('can be given in metadata, and do not go upstream', async () => {
    const id = `50% ${randomUUID()}`;
    await post('', { metadata: { turnlog_conversation: id, turnlog_budget: '900', user_id: 'u' } });
    expect(suite.upstream.last.body.metadata).toEqual({ user_id: 'u' });
    await post('', { metadata: { turnlog_conversation: id, turnlog_budget: 800 } });
    expect(suite.upstream.last.body).not.toHaveProperty('metadata');
    expect(await budgetsIn(id)).toEqual([900, 800]);
  });

  it('count from a header first, then from the URL', async () => {
    const id = randomUUID();
    const metadata = { turnlog_conversation: 'other', turnlog_budget: 700 };
    await post('conversation/other/budget/800/', { metadata }, { 'turnlog-conversation': id });
    expect(await budgetsIn(id)).toEqual([800]);
  });

  it('name a conversation by a shared field only where the caller says so', async () => {
    const id = randomUUID();
    const shared = { user: id, prompt_cache_key: id, safety_identifier: id, metadata: { user_id: id } };
    expect((await post('', shared, { 'session-id': id })).text).toContain(
      'Turnlog-Conversation: is required',
    );
    await post('conversation-field/metadata.user_id/budget/900/', shared);
    await post('conversation-header/Session-Id/budget/800/', {}, { 'session-id': id });
    expect(await budgetsIn(id)).toEqual([900, 800]);
  });

  it.each([
    ['prompt_cache_key', 'conversation-field/prompt_cache_key/', {}],
    ['thread-id', 'conversation-header/thread-id/', {}],
    ['Turnlog-Conversation-Header', 'conversation-header/authorization/', {}],
    ['Turnlog-Conversation', 'conversation/a/conversation/b/', {}],
    ['Turnlog-Conversation', '', { metadata: { turnlog_conversation: {} } }],
    ['Turnlog-Budget', 'conversation/a/budget/8k/', {}],
    ['metadata.turnlog_budgte', 'conversation/a/', { metadata: { turnlog_budgte: 1 } }],
  ])('refuse a bad %s', async (name, inUrl, fields) => {
    const { status, body } = await post(inUrl, fields, { authorization: `Bearer ${providerKey}` });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(`Turnlog: ${name}: `)]);
  });
});

it('takes the conversation field of a response for the name', async () => {
  const conversationId = `conv_${randomUUID()}`;
  for (const conversation of [conversationId, { id: conversationId }])
    await suite.server.request('POST', '/proxy/openai/v1/responses', {
      body: { conversation, input: 'Hello.' },
    });
  expect(await suite.server.client.getConversation({ conversationId })).toMatchObject({ lastTurn: 2 });
});

describe('another call of the provider', () => {
  it('passes through unrecorded, with its method, query, body and key', async () => {
    const { openai, anthropic, chat } = suite.app('openai');
    await openai.models.list();
    await openai.models.retrieve('org/model:8b');
    await openai.embeddings.create({ model: 'e', input: 'Été', encoding_format: 'float' });
    await openai.responses.inputTokens.count({ input: 'Hello.' });
    await openai.responses.retrieve('resp_1', {
      include: ['reasoning.encrypted_content', 'file_search_call.results'],
    });
    await openai.files.create({ file: await toFile(Buffer.from('Notes.'), 'a.txt'), purpose: 'user_data' });
    await anthropic.beta.messages.countTokens({ model: 'm', messages: [] });
    const { others } = suite.upstream;
    expect(others.map(({ method, url }) => `${method} ${url}`)).toEqual([
      'GET /v1/models',
      'GET /v1/models/org%2Fmodel:8b',
      'POST /v1/embeddings',
      'POST /v1/responses/input_tokens',
      'GET /v1/responses/resp_1?include%5B%5D=reasoning.encrypted_content&include%5B%5D=file_search_call.results',
      'POST /v1/files',
      'POST /v1/messages/count_tokens',
    ]);
    expect(others[2]).toMatchObject({
      text: expect.stringContaining('Été'),
      headers: { authorization: `Bearer ${providerKey}` },
    });
    expect(others[5].headers['content-type']).toMatch(/^multipart\/form-data; boundary=/);
    expect(JSON.stringify(others)).not.toContain('turnlog-');
    await expect(chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
  });

  it.each([
    'GET openai/v1/files',
    'DELETE openai/v1/models/m',
    'POST openai/v1/embeddings/',
    'GET openai/v1/responses',
    'GET openai/v1/responses/resp_1/input_items',
    'GET openai/v1/models/../files',
    'GET openai/v1/models/%2e%2e/files',
    'GET openai/v1/models/a%2F..%2F..%2Ffiles',
    'GET openai/v1/models/a\\..\\..\\files',
    'GET openai/v1//models',
    'POST anthropic/v1/embeddings',
    'GET key/k/openai/v1/models',
  ])('is not served if it is not in the list: %s', async (call) => {
    const [method, path] = call.split(' ');
    // `fetch` would resolve the dots before it sends the request.
    const asking = request(suite.server.url, { method, path: `/proxy/${path}` }).end();
    const [answer] = (await once(asking, 'response')) as [IncomingMessage];
    expect([answer.resume().statusCode, suite.upstream.others]).toEqual([404, []]);
  });

  it('cannot give a conversation items that no prompt would hold', async () => {
    const { conversations } = suite.app('openai').openai;
    await conversations.create();
    await expect(conversations.create({ items: hello as never })).rejects.toThrow(/^400 Turnlog: items: /);
    expect(suite.upstream.others).toHaveLength(1);
  });

  it('needs a key, and counts against the rate limit and the size limit', async () => {
    const server = await TestServer.start({
      env: { ...suite.upstream.env, TURNLOG_MAX_REQUEST_BYTES: '1024' },
    });
    onTestFinished(() => server.close());
    const { root } = await closeWithKeys(server);
    const { key } = await server
      .clientWith(root.key)
      .createKey({ scopes: ['read', 'write'], requestsPerMinute: 2 });
    await expect(new App(server, 'openai').openai.models.list()).rejects.toMatchObject({ status: 401 });
    const { openai } = new App(server, 'openai', { 'Turnlog-Key': key });
    await openai.models.list();
    await expect(openai.embeddings.create({ model: 'e', input: 'a'.repeat(2000) })).rejects.toMatchObject({
      status: 413,
    });
    await expect(openai.models.list()).rejects.toMatchObject({ status: 429 });
    expect(suite.upstream.others).toHaveLength(1);
  });
});
