import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { operationList } from '#contracts';
import { Memory } from '#memory';
import { createSummarizer, type Summarizer } from '#summarizer';
import { describeError } from '../../apps/server/src/monitoring/log.js';
import { ServerProcess, TestServer } from '../support/server.js';
import { closeWithKeys, expectProblem, said, sampleOf } from './fixtures.js';

const tripMessages = Array.from({ length: 60 }, (_, turn) => [
  { role: 'user', content: `What is on day ${turn} of the trip, and how do we get there from the hotel?` },
  { role: 'assistant', content: `On day ${turn} you visit the old harbour, which is a short walk away.` },
]).flat();

it('logs and traces each call with its request id, and never any content, id or secret', async () => {
  const exported: Buffer[] = [];
  const collector = createServer((request, answer) => {
    void buffer(request).then((body) => (exported.push(Buffer.from(request.url!), body), answer.end()));
  }).listen(0, '127.0.0.1');
  await once(collector, 'listening');
  const endpoint = `http://127.0.0.1:${(collector.address() as AddressInfo).port}`;
  const server = await ServerProcess.start({
    env: { TURNLOG_LOG_LEVEL: 'debug', OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
  });
  onTestFinished(() => server.close().finally(() => collector.close()));

  const { key, keyId } = (await closeWithKeys(server)).root;
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const headers = { 'x-request-id': 'request-1', traceparent: `00-${traceId}-00f067aa0ba902b7-01` };
  const path = '/v1/conversations/kumquat';
  const body = { ...said('kumquat'), userId: 'kumquat' };
  const appended = await server.request('POST', `${path}/messages`, { key, headers, body });
  expect(appended.headers.get('x-request-id')).toBe('request-1');
  await server.request('POST', `${path}/search`, { key, body: { query: 'kumquat' } });
  await server.request('POST', `${path}/messages`, { key, body: '{kumquat' });
  await server.request('POST', `${path}/messages`, { key, body: { ...said('Hi.'), kumquat: 1 } });
  await server.request('GET', `${path}/kumquat?kumquat`, { key, headers: { 'x-request-id': 'a kumquat' } });
  await server.request('GET', path, { key: 'kumquat' });
  const metrics = (await server.request('GET', '/metrics', { key })).text;
  await server.stop();

  const calls = server.stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ msg }) => msg === 'call');
  expect(calls.map(({ code }) => code).join()).toBe(
    'ok,ok,ok,invalid_request,invalid_request,not_found,unauthenticated',
  );
  expect(calls[1]).toMatchObject({
    requestId: 'request-1',
    operation: 'appendMessages',
    actor: keyId,
    traceId,
  });
  const spans = Buffer.concat(exported);
  expect(spans.toString()).toMatch(/^\/v1\/traces.*turnlog\.appendMessages/s);
  expect(spans.includes(Buffer.from(traceId, 'hex'))).toBe(true);
  expect(server.stderr + metrics + spans.toString()).not.toMatch(new RegExp(`kumquat|${key.slice(-48)}`));
});

it('hides the message of an unforeseen error from the caller and from the log', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const error = new TypeError('kumquat\n    at kumquat', { cause: new SyntaxError('kumquat') });
  vi.spyOn(Memory.prototype, 'execute').mockRejectedValueOnce(error);
  const answer = await server.request('GET', '/v1/settings');
  expectProblem(answer, 'internal');
  expect(answer.body.detail).toContain(answer.headers.get('x-request-id'));

  const described = JSON.stringify(describeError(error));
  expect(described).toMatch(/TypeError.*monitoring\.spec\.ts.*SyntaxError/);
  expect(answer.text + described).not.toContain('kumquat');
});

it('counts calls, summaries, repairs and tokens', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const chat = server.client.conversation('c');
  await chat.appendMessages({ messages: tripMessages });
  const { summaries } = await chat.compact({ wait: true });
  await chat.repairSummary({ summaryId: summaries[0]!.summaryId, reason: 'A test.', wait: true });
  const { tokens } = await chat.buildContext({ budget: 800 });

  const { text } = await server.request('GET', '/metrics');
  const sample = (series: string) => sampleOf(text, `turnlog_${series}`);
  expect(sample('call_duration_seconds_count{transport="rest",operation="appendMessages",code="ok"}')).toBe(
    1,
  );
  expect(sample('repairs_total{status="succeeded"}')).toBe(1);
  expect(sample('prompt_tokens_total')).toBe(tokens);
  expect(sample('tokens_saved_total')).toBeGreaterThan(tokens);
  expect(sample('summarizer_attempts_total')).toBeGreaterThan(summaries.length);
  expect(sample('store_up')).toBe(1);
  expect(sample('summarizer_backlog')).toBeLessThanOrEqual(1);
  expect(sample('projection_lag_seconds')).toBeGreaterThanOrEqual(0);
});

it('goes on summarizing where the model reports a usage that no counter takes', async () => {
  const extractive = createSummarizer({ kind: 'extractive' });
  const summarizer: Summarizer = {
    ...extractive,
    summarize: async (task, signal) => ({
      ...(await extractive.summarize(task, signal)),
      usage: { inputTokens: -1, outputTokens: 0 },
    }),
  };
  const uncaught = vi.fn<() => void>();
  process.on('uncaughtException', uncaught);
  onTestFinished(() => void process.off('uncaughtException', uncaught));
  const server = await TestServer.start({ memory: { summarizer } });
  onTestFinished(() => server.close());
  const chat = server.client.conversation('c');
  await chat.appendMessages({ messages: tripMessages });
  expect((await chat.compact({ wait: true })).summaries).not.toEqual([]);
  await server.stop();
  expect(uncaught).not.toHaveBeenCalled();
});

it('describes every operation in OpenAPI, with no reference left dangling', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const { body: document, text } = await server.request('GET', '/openapi.json');
  for (const [name, { method, path, scope }] of operationList) {
    expect(document.paths[path][method.toLowerCase()]).toMatchObject({ operationId: name, 'x-scope': scope });
  }
  const references = new Set(Array.from(text.matchAll(/"\$ref":"([^"]+)"/g), ([, reference]) => reference));
  expect(references).toEqual(
    new Set(Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`)),
  );
  expect((await server.request('GET', '/docs-json')).body).toEqual(document);
});

it("serves Swagger UI with all that it links to, and no file beside the UI's own", async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  for (const page of ['/docs', '/docs/', '/docs/index.html']) {
    const { text } = await server.request('GET', page);
    const links = Array.from(text.matchAll(/(?:src=|href=|"url":)"([^"]+)"/g), ([, link = '']) => link);
    const paths = links.map((link) => new URL(link, server.url + page).pathname);
    expect(paths).toEqual(expect.arrayContaining(['/openapi.json', '/docs/swagger-ui-bundle.js']));
    for (const path of paths)
      expect([path, (await server.request('HEAD', path)).status]).toEqual([path, 200]);
  }

  const { headers } = await server.request('GET', '/docs/index.css');
  expect(headers.get('content-type')).toContain('text/css');
  // Without a Cache-Control of its own, fetch adds "no-cache" to a conditional request.
  const conditional = { 'if-none-match': headers.get('etag')!, 'cache-control': 'max-age=0' };
  expect((await server.request('GET', '/docs/index.css', { headers: conditional })).status).toBe(304);
  for (const [name, code] of [
    ['nope.js', 'not_found'],
    ['..%2Fzod%2Fpackage.json', 'invalid_request'],
    ['%00', 'invalid_request'],
  ])
    expect([name, (await server.request('GET', `/docs/${name}`)).body.code]).toEqual([name, code]);
});
