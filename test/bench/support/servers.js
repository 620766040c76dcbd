import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { startNode } from './processes.js';

export const smallBudget = 8000;
const settleTimeoutMs = 15 * 60_000;

/** A process that prints `{url}` once it listens. */
async function startServer(bench, args, env) {
  const node = startNode(bench, args, { env });
  const [line] = await node.unlessEnded(once(node.child.stdout, 'data'));
  const { url } = JSON.parse(String(line));
  const pool = new Pool(url, { headersTimeout: 0, bodyTimeout: 0 });
  const request = (method, path, body, headers) =>
    pool.request({
      method,
      path,
      body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    });
  return {
    ...node,
    url,
    request,
    /** Parsing the answer is part of the time. */
    async call(method, path, body) {
      const response = await request(method, path, body);
      const answer = await response.body.json();
      if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(answer)}`);
      return answer;
    },
    async stop() {
      await pool.close();
      node.child.kill();
      await node.ended();
    },
  };
}

export const startEmptyRoute = (bench) =>
  startServer(bench, [join(import.meta.dirname, '../subjects/empty-route.js')]);

/** The built command with its defaults: sealing, the hash chain, receipts, request logs and `synchronous=FULL`. */
export async function startTurnlog(bench, database, env) {
  const args = [bench.install.command, 'serve', '--json', '--port', '0', '--database', database];
  const server = await startServer(bench, args, env);
  return { ...server, settle: () => settle(server) };
}

/** Waits until no background work is left. A list waits for the projections, which queue that work. */
async function settle(server) {
  const end = performance.now() + settleTimeoutMs;
  // Asking costs the server CPU time, so it is asked less and less often.
  for (let waitMs = 20; performance.now() < end; waitMs = Math.min(2 * waitMs, 250)) {
    await server.call('GET', '/v1/conversations?limit=1');
    const metrics = await (await server.request('GET', '/metrics')).body.text();
    const failures = /^turnlog_(background_errors|summarizer_failures)_total\S* [1-9].*/m.exec(metrics);
    if (failures) throw new Error(`Background work failed: ${failures[0]}`);
    if (/^turnlog_summarizer_backlog\S* 0$/m.test(metrics)) return;
    await sleep(waitMs);
  }
  throw new Error('The background work did not end.');
}

/** A conversation on a server. `text` is the source of its messages. */
export function chatOn(server, id, text) {
  const post = (route, body) => server.call('POST', `/v1/conversations/${id}/${route}`, body);
  const append = (messages) => post('messages', { messages });
  const context = (fields) => post('context', { budget: smallBudget, ...fields });
  /** Waits for its summaries and indexes. */
  const compact = () => post('compact', { wait: true });
  return {
    id,
    text,
    post,
    get: (route) => server.call('GET', `/v1/conversations/${id}/${route}`),
    append,
    context,
    compact,
    async step(fields) {
      await append([text.question()]);
      await context(fields);
      await append([text.answer()]);
    },
    async fill(turns) {
      for (let left = turns; left > 0; left -= 500) await append(text.turns(Math.min(left, 500)));
      await compact();
    },
  };
}
