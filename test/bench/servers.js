import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Pool } from 'undici';
import { conversation } from './corpus.js';

export const budget = 8000;
export const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));

/** A process that prints `{url}` once it listens. */
export async function startProcess(args, env = {}) {
  const profile = process.env.BENCH_PROFILE
    ? ['--cpu-prof', `--cpu-prof-dir=${process.env.BENCH_PROFILE}`]
    : [];
  const child = spawn(process.execPath, [...profile, ...args], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  children.add(child);
  const exited = once(child, 'exit');
  const [line] = await Promise.race([
    once(child.stdout, 'data'),
    exited.then(() => Promise.reject(new Error(`${args.join(' ')} did not start.`))),
  ]);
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
    url,
    request,
    /** Parsing the answer is part of the time. */
    async call(method, path, body) {
      const response = await request(method, path, body);
      const answer = await response.body.json();
      if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(answer)}`);
      return answer;
    },
    residentMb: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024,
    async stop() {
      await pool.close();
      child.kill();
      await exited;
      children.delete(child);
    },
  };
}

/** The built command with its defaults: sealing, the hash chain, receipts, request logs and `synchronous=FULL`. */
export function startTurnlog(database, env) {
  return startProcess(
    [pathOf('../../dist/apps/cli/src/main.js'), 'serve', '--json', '--port', '0', '--database', database],
    env,
  );
}

export function chatOn(server, id, { seed = 0, recall = false, personalShare } = {}) {
  const post = (route, body) => server.call('POST', `/v1/conversations/${id}/${route}`, body);
  const text = conversation(seed, { personalShare });
  return {
    text,
    post,
    get: (route) => server.call('GET', `/v1/conversations/${id}/${route}`),
    append: (messages) => post('messages', { messages }),
    context: (query) => post('context', { budget, query: recall ? query : undefined }),
    /** With all its summaries and indexes. */
    async fill(turns) {
      for (let left = turns; left > 0; left -= 1000) await this.append(text.turns(Math.min(left, 1000)));
      await post('compact', { wait: true });
    },
  };
}
