// A useChat app whose only database is Turnlog. Run "npm run example:use-chat", and open the address that it prints.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Turnlog } from 'turnlog/client';
import { build } from 'vite';
import { routesFor } from './routes.mjs';

const [url, files] = await Promise.all([process.env.TURNLOG_URL ?? startTurnlog(), buildPage()]);
const routes = routesFor(new Turnlog({ url }));

const server = createServer((request, response) => {
  serve(request, response).catch((error) => {
    console.error(error);
    if (!response.headersSent) response.writeHead(error.code === 'not_found' ? 404 : 500);
    response.end(error.message);
  });
});
await once(server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1'), 'listening');
console.log(`The chat is at http://127.0.0.1:${server.address().port}, and Turnlog's console at ${url}`);

async function serve(request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  const file = files.get(pathname === '/' ? 'index.html' : pathname.slice(1));
  if (file) return response.writeHead(200, { 'content-type': file.type }).end(file.text);

  const [, id] = /^\/api\/chats\/([\w-]+)/.exec(pathname) ?? [];
  const route = routes[`${request.method} ${id ? pathname.replace(`/chats/${id}`, '/chats/:id') : pathname}`];
  if (!route) return response.writeHead(404).end();
  const body = request.headers['content-type'] === 'application/json' ? await json(request) : {};
  const answer = await route({ id, body, query: searchParams, response });
  if (answer) response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
}

/** A server of the example's own, on free ports. It stops when the example does. */
async function startTurnlog() {
  const command = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));
  const database = process.env.TURNLOG_DATABASE ?? 'data/use-chat.db';
  const flags = ['--json', '--port', '0', '--grpc-port', '0', '--database', database];
  const child = spawn(process.execPath, [command, 'serve', ...flags], {
    env: { TURNLOG_LOG_LEVEL: 'warn', ...process.env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  process.on('exit', () => child.kill());
  process.on('SIGTERM', () => child.kill());
  child.on('exit', (code) => process.exit(code ?? 1));
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  return JSON.parse(line).url;
}

async function buildPage() {
  const root = fileURLToPath(new URL('page', import.meta.url));
  const { output } = await build({ root, configFile: false, logLevel: 'error', build: { write: false } });
  const types = { html: 'text/html', css: 'text/css', js: 'text/javascript' };
  return new Map(
    output.map(({ fileName, code, source }) => [
      fileName,
      { type: `${types[fileName.split('.').at(-1)]}; charset=utf-8`, text: code ?? source },
    ]),
  );
}
