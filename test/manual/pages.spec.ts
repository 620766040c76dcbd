import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ChatModel, type Step } from '../adapters/chat-model.js';
import { root } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { follow } from './reader.js';

interface Script {
  /** The model's replies, in order. After these it says "OK.". */
  readonly replies: readonly Step[];
  readonly typed?: string;
  /** What the last request to the model must hold. The scripted replies would be the same without it. */
  readonly lastRequest: RegExp;
}

const readLog = (server: number): Step => ({
  call: { id: `call_${server}`, name: 'read_log', args: { server } },
});

const scripts: Partial<Record<string, Script>> = {
  'README.md': {
    typed: 'My locker is 4412.\nWhich locker?\n',
    replies: [{ text: 'Noted.' }, { text: 'It is 4412.' }],
    lastRequest: /My locker is 4412.*Noted.*Which locker/,
  },
  'docs/guides/chatbot.md': {
    replies: [
      { text: 'Try an omelette with tomatoes.' },
      { text: 'How about a lentil soup?' },
      { text: 'Green curry, and tell them about your peanut allergy.' },
    ],
    lastRequest: /\[Memory: .*I am allergic to peanuts.*Which Thai dish/,
  },
  'docs/guides/python.md': { replies: [], lastRequest: /Production needs approval.*OK.*May I deploy/ },
  'docs/guides/long-running-agent.md': {
    replies: [
      ...Array.from({ length: 12 }, (_, index) => readLog(index + 1)),
      { call: { id: 'call_search', name: 'memory_search', args: { query: 'disk full', limit: 1 } } },
      { text: 'Server 2 has a full disk. The other eleven are healthy.' },
    ],
    lastRequest: /Never restart a server.*Left out.*hits.*server 2: disk is full/,
  },
};

const guides = readdirSync(`${root}docs/guides`).filter((name) => name.endsWith('.md'));
const testCommand = 'npm ci && npm test';
const read = (path: string) => readFileSync(root + path, 'utf8');

for (const path of ['README.md', 'docs/tutorial.md', ...guides.map((name) => `docs/guides/${name}`)]) {
  // The test command would start this suite again. The last test checks it instead.
  const page = read(path).replace(testCommand, '');
  const script = scripts[path];

  it.skipIf(page.includes('```python') && lacks('Python')).concurrent(
    `${path} does what it shows`,
    async ({ signal, onTestFinished }) => {
      const model = await ChatModel.start();
      onTestFinished(() => model.close());
      model.next(...(script?.replies ?? []));
      await follow(page, { modelUrl: model.baseUrl, typed: script?.typed, signal });
      expect(JSON.stringify(model.requests.at(-1) ?? {})).toMatch(script?.lastRequest ?? /^/);
    },
  );
}

it('gives in the README the test command that CI runs', () => {
  expect(read('README.md')).toContain(`\n${testCommand}`);
  for (const command of testCommand.split(' && ')) expect(read('.ci/run')).toContain(`\n${command}`);
});
