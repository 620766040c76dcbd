import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { type ErrorCode, errorTable, problemSchema, type Scope, scopes } from '#contracts';
import type { TestServer } from '../support/server.js';

type Server = Pick<TestServer, 'url' | 'client' | 'clientWith'>;
type Answer = Awaited<ReturnType<TestServer['request']>>;

export const said = (content: string) => ({ messages: [{ role: 'user', content }] });

export function expectProblem(answer: Answer, code: ErrorCode, path?: string) {
  expect(answer.body, answer.text).toMatchObject({ code, ...(path !== undefined && { path }) });
  expect(answer.status).toBe(errorTable[code].http);
  expect(answer.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  expect(problemSchema.safeParse(answer.body).error).toBeUndefined();
}

/** Makes the first key, which closes the server, and answers it with a way to make more. */
export async function closeWithKeys(server: Server) {
  const root = await server.client.createKey({ scopes: [...scopes] });
  const keyFor = (tenant: string, granted: readonly Scope[] = scopes) =>
    server.clientWith(root.key).createKey({ tenant, scopes: [...granted] });
  return { root, keyFor };
}

/** With headers that `fetch` would not send. The connection is always to the server under test. */
export function statusWith(server: Server, method: string, path: string, headers: Record<string, string>) {
  return new Promise<number | undefined>((resolve, reject) => {
    httpRequest(server.url + path, { method, headers }, (answer) => {
      text(answer).then(() => resolve(answer.statusCode), reject);
    })
      .on('error', reject)
      .end();
  });
}

/** The value of one series in Prometheus text. */
export function sampleOf(metrics: string, series: string) {
  const line = metrics.split('\n').find((candidate) => candidate.startsWith(`${series} `));
  return line === undefined ? undefined : Number(line.slice(series.length));
}

export const patiently = { timeout: 60_000, interval: 25 };
