import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createEmbedder, quantize, similarity } from '#recall';
import { runNode } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { TestServer } from '../support/server.js';
import { localEmbedder, start, topicVector, turn } from './fixtures.js';

const never = new AbortController().signal;

type Answer = { status?: number; body?: unknown } | undefined;

/** Answers in reverse order, as the API allows, unless `script` has another answer. */
async function endpoint(script: (input: string[]) => Answer = () => undefined) {
  const requests: object[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body: any) => {
      requests.push({ url: request.url, authorization: request.headers.authorization, ...body });
      const data = body.input.map((text: string, index: number) => ({ index, embedding: topicVector(text) }));
      const answer = { status: 200, body: { data: data.reverse() }, ...script(body.input) };
      response.writeHead(answer.status).end(JSON.stringify(answer.body));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/`;
  return {
    requests,
    baseUrl,
    close,
    embedder: createEmbedder({ kind: 'openai', model: 'm', baseUrl, apiKey: 'k' }),
  };
}

describe('an OpenAI-compatible endpoint', () => {
  it('gets well-formed text, and its vectors come back in order', async () => {
    const { embedder, requests } = await endpoint();
    expect(await embedder.embed(['dog \ud83d', 'gate'], never)).toEqual(['dog', 'gate'].map(topicVector));
    expect(requests).toEqual([
      { url: '/v1/embeddings', authorization: 'Bearer k', model: 'm', input: ['dog \ufffd', 'gate'] },
    ]);
  });

  it('gets smaller batches and shorter texts where it refuses large ones', async () => {
    const { embedder } = await endpoint((input) => (input.join().length > 200 ? { status: 413 } : undefined));
    const texts = ['dog', `gate ${'x'.repeat(900)}`, 'plane'];
    const [dog, gate, plane] = await embedder.embed(texts, never);
    expect([dog, plane]).toEqual(['dog', 'plane'].map(topicVector));
    expect(similarity(quantize(gate!), quantize(topicVector('gate')))).toBeGreaterThan(0.1);
  });

  it.each([
    [{ status: 500, body: { error: 'cannot embed "5521"' } }, 'The embeddings endpoint answered 500.'],
    [{ body: { data: [] } }, 'The embeddings endpoint did not answer 1 vectors.'],
  ])('fails without quoting the text (%j)', async (answer, message) => {
    const { embedder } = await endpoint(() => answer);
    await expect(embedder.embed(['5521'], never)).rejects.toMatchObject({ message });
  });

  it('serves a server that is configured for it, until it goes down', async () => {
    const { baseUrl, close } = await endpoint();
    const server = await TestServer.start({
      env: { TURNLOG_EMBEDDER: 'openai', TURNLOG_EMBEDDER_BASE_URL: baseUrl },
    });
    onTestFinished(() => server.close());
    const post = async (path: string, body: object) =>
      (await server.request('POST', `/v1/conversations/chat/${path}`, { body })).body;
    await post('messages', { messages: turn('My beagle is called Rex.') });
    await post('compact', { wait: true });
    const hits = [expect.objectContaining({ text: 'My beagle is called Rex.' })];
    expect(await post('search', { query: 'puppy' })).toEqual({ hits });
    close();
    expect(await post('search', { query: 'Rex' })).toEqual({ hits, degraded: true });
  });
});

describe('a text that the endpoint refuses', () => {
  const long = `${'Nothing happened. '.repeat(45)}Then the door opened.`;
  const refusing = (isRefused: (text: string) => boolean, answer: Answer = { status: 500 }) =>
    endpoint((input) => (input.some(isRefused) ? answer : undefined));

  it.each([400, 500, 503])('is found by its end, if its length gets %i', async (status) => {
    const { embedder } = await refusing((text) => text.length > 300, { status });
    const memory = await start({ embedder });
    await memory.append([...turn(long), ...turn('My beagle is called Rex.')]);
    expect((await memory.compact()).done).toBe(true);
    expect(await memory.texts('entrance')).toEqual([long]);
    expect(await memory.texts('puppy')).toEqual(['My beagle is called Rex.']);
    expect(await memory.search('Any puppy? '.repeat(80))).toEqual({
      hits: [expect.objectContaining({ turn: 2 })],
    });
  });

  it.each([{ status: 403 }, { status: 500 }, { body: { data: [{ embedding: [null] }] } }])(
    'holds up no other, if every piece of it gets %j',
    async (answer) => {
      const { embedder, requests } = await refusing((text) => text.includes('DROP'), answer);
      const memory = await start({ embedder });
      await memory.append([...turn('DROP TABLE dogs'), ...turn('Use the side door.')]);
      expect((await memory.compact()).done).toBe(true);
      const { length: sent } = requests;
      expect((await memory.compact()).done).toBe(true);
      expect(requests).toHaveLength(sent);

      expect(await memory.texts('entrance')).toEqual(['Use the side door.']);
      expect(await memory.texts('table')).toContain('DROP TABLE dogs');
      expect(await memory.search('DROP')).toEqual({
        hits: [expect.objectContaining({ turn: 1 })],
        degraded: true,
      });
    },
  );

  it('is never cut inside a character', async () => {
    const { embedder, requests } = await refusing((text) => text.length > 70);
    await embedder.embed(['🐕'.repeat(101)], never);
    expect(JSON.stringify(requests)).not.toContain('\ufffd');
  });

  it.each<[string, (request: number) => boolean]>([
    ['every request', () => true],
    ['every second request', (request) => request % 2 === 0],
    ['two requests in three', (request) => request % 3 !== 1],
    ['all but its second request', (request) => request !== 1],
  ])('is not given up while the endpoint fails %s', async (_, fails) => {
    let [count, isBack] = [0, false];
    const { embedder } = await endpoint(() => (!isBack && fails(count++) ? { status: 500 } : undefined));
    const memory = await start({ embedder });
    await memory.append(turn('My beagle is called Rex.'));
    expect((await memory.compact()).done).toBe(false);
    isBack = true;
    expect((await memory.compact()).done).toBe(true);
    expect(await memory.texts('puppy')).toEqual(['My beagle is called Rex.']);
  });

  it('is retried whole under a rate limit, and split once no rate limit explains it', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const { embedder, requests } = await refusing((text) => text.length > 300, { status: 429 });
    await expect(embedder.embed([long], never)).rejects.toThrow('429');
    vi.advanceTimersByTime(61_000);
    await expect(embedder.embed([long], never)).rejects.toThrow('429');
    expect(requests).toHaveLength(2);
    vi.advanceTimersByTime(60_000);
    expect((await embedder.embed([long], never))[0]).toHaveLength(64);
  });
});

// The process gets no NODE_PATH, so it finds transformers.js only where the checkout itself has it.
it.skipIf(existsSync('node_modules/@huggingface/transformers'))(
  'names what to install for the local embedder',
  async () => {
    const code = "import { createEmbedder } from '#recall'; createEmbedder({ kind: 'local' });";
    expect(await runNode(['--input-type=module', '--eval', code])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('npm install @huggingface/transformers'),
    });
  },
);

describe.skipIf(lacks('transformers.js'))('the local embedder', () => {
  it('puts a text nearer to one that means the same', async () => {
    const embedder = await localEmbedder();
    const texts = [
      'My puppy is ill.',
      'The dog went to the vet.',
      `Taxes \ud83d\u0000 ${'are due. '.repeat(900)}`,
    ];
    const [puppy, dog, taxes] = (await embedder.embed(texts, never)).map(quantize);
    expect(similarity(puppy!, dog!)).toBeGreaterThan(similarity(puppy!, taxes!) + 0.2);
  });

  it('names a model that it cannot load', async () => {
    const embedder = await localEmbedder('/no/such/folder/model');
    await expect(embedder.embed(['text'], never)).rejects.toThrow('/no/such/folder/model is not running');
  });
});
