import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createEmbedder, quantize, similarity } from '#recall';
import { runNode } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { TestServer } from '../support/server.js';
import { localEmbedder, topicVector, turn } from './fixtures.js';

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
    expect(await embedder.embed(texts, never)).toEqual(texts.map(topicVector));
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
