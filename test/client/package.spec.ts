import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { build, type Rollup } from 'vite';
import { expect, it } from 'vitest';
import { packagesLoadedBy, root, runNode } from '../cli/run.js';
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

it("works in a browser's bundle, with nothing of Node", async () => {
  const [bundle] = (await build({
    configFile: false,
    logLevel: 'error',
    build: {
      write: false,
      lib: { entry: `${root}dist/libs/client/src/index.js`, name: 'client', formats: ['iife'] },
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
  const script = `new client.Turnlog().conversation('page').appendMessages({ messages: [{ role: 'user', content: 'Hi.' }] })`;
  expect(await runInNewContext(`${bundle?.output[0].code};${script}`, page)).toMatchObject({ lastTurn: 1 });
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
