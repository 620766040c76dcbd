import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { runInNewContext } from 'node:vm';
import { build, type Rollup } from 'vite';
import { expect, it } from 'vitest';
import { packagesLoadedBy, root, runNode, scratchFolder } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { useTurnlog } from './fixtures.js';

const used = useTurnlog();

it.each(['client', 'ai-sdk', 'openai-agents'])(
  'turnlog/%s loads nothing of the server or of an SDK',
  async (name) => {
    const loaded = await packagesLoadedBy(['--input-type=module', '--eval', `import 'turnlog/${name}'`]);
    expect(loaded).toEqual([
      'eventsource-parser',
      ...(name === 'client' ? [] : ['uint8array-extras']),
      'zod',
    ]);
  },
);

it.each(['packages/client/dist/client', 'dist/libs/client'])(
  "%s works in a browser's bundle, with nothing of Node",
  async (built) => {
    const [bundle] = (await build({
      configFile: false,
      logLevel: 'error',
      build: {
        write: false,
        lib: { entry: `${root}${built}/src/index.js`, name: 'client', formats: ['iife'] },
      },
    })) as Rollup.RollupOutput[];
    const page = {
      location: { origin: used.server.url },
      fetch,
      URL,
      AbortController,
      crypto,
      setTimeout,
      clearTimeout,
    };
    const script = `new client.Turnlog().conversation('${built}').appendMessages({ messages: [{ role: 'user', content: 'Hi.' }] })`;
    expect(await runInNewContext(`${bundle?.output[0].code};${script}`, page)).toMatchObject({ lastTurn: 1 });
  },
);

it.skipIf(lacks('workerd'))('works in a Cloudflare Worker, which has only fetch', async () => {
  const cwd = scratchFolder();
  const lib = {
    entry: `${root}test/client/worker.js`,
    formats: ['es' as const],
    fileName: () => 'worker.js',
  };
  await build({ configFile: false, logLevel: 'error', build: { outDir: cwd, lib } });
  const { url } = used.server;
  // Whatever the worker fetches goes to the test's server.
  writeFileSync(
    `${cwd}/config.capnp`,
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [
      (name = "turnlog", external = (address = "${new URL(url).host}", http = ())),
      (name = "app", worker = (modules = [(name = "app", esModule = embed "worker.js")], globalOutbound = "turnlog",
        compatibilityDate = "2025-01-01", bindings = [(name = "url", text = "${url}")])),
    ]);`,
  );
  const { stdout } = await promisify(execFile)(process.env.TURNLOG_TEST_WORKERD!, ['test', 'config.capnp'], {
    cwd,
  });
  expect(JSON.parse(stdout)).toMatchObject({
    globals: ['undefined', 'undefined'],
    refusal: 'not_found',
    imported: [1],
    event: 'ConversationStarted',
    prompt: [{ role: 'user', content: [{ type: 'file', data: 'JVBERi0=' }] }],
    messages: [{ role: 'user', content: 'Hello.' }],
  });
});

it('has a package of its own, with the same version, entry points and dependencies', () => {
  const [whole, client] = ['', 'packages/client/'].map((folder) =>
    JSON.parse(readFileSync(`${root}${folder}package.json`, 'utf8')),
  );
  const ranges = (manifest: any) => ({
    ...manifest.devDependencies,
    ...manifest.dependencies,
    ...manifest.peerDependencies,
  });
  // The client takes only a type from the MCP SDK, so any release of it will do.
  const { '@modelcontextprotocol/sdk': _, ...shared } = ranges(client);
  expect(ranges(whole)).toMatchObject(shared);
  expect(client.version).toBe(whole.version);
  const ofClient = Object.values<any>(whole.exports).flatMap(
    (entry) => /dist\/libs\/(client.*)/.exec(entry.default)?.[1] ?? [],
  );
  expect(Object.values(client.exports)).toEqual([
    ...ofClient.map((path) => `./dist/${path}`),
    './package.json',
  ]);
});

it("has types that the providers' SDKs accept without a cast", async () => {
  const options =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node';
  const ran = await runNode([
    'node_modules/typescript/bin/tsc',
    ...options.split(' '),
    'test/client/sdk-types.ts',
  ]);
  expect(ran).toMatchObject({ code: 0, stdout: '' });
});

it('makes a chat loop with memory in under ten lines', () => {
  const lines = readFileSync(`${root}examples/chat-loop.mjs`, 'utf8').split('\n');
  expect(lines.filter((line) => !/^(import |\/\/|$)/.test(line)).length).toBeLessThan(10);
});
