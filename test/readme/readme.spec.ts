import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { useAdapterWorld } from '../adapters/fixtures.js';
import { root, runNode, scratchFolder } from '../cli/run.js';

const readme = readFileSync(`${root}README.md`, 'utf8');
const blocksIn = (language: string) =>
  Array.from(readme.matchAll(new RegExp(`^\`{3}${language}\n([^]*?)^\`{3}`, 'gm')), ([, code]) => code!);
const [serve, test, ...sessions] = blocksIn('sh');
const env = { PATH: process.env.PATH, HOME: process.env.HOME };
const world = useAdapterWorld();

/** The README's first command, after the install that these tests run in, on ports that are free. */
async function start() {
  const settings = { TURNLOG_PORT: '0', TURNLOG_DATABASE: join(scratchFolder(), 'turnlog.db') };
  const options = { cwd: root, env: { ...env, ...settings }, detached: true };
  const child = spawn('sh', ['-c', serve!.replace('npm ci && ', '')], options);
  onTestFinished(async () => {
    process.kill(-child.pid!);
    await once(child, 'close');
  });
  let output = '';
  for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
    const url = /listening on (http:[^\s,]+)/.exec((output += chunk))?.[1];
    if (url) return url;
  }
  throw new Error(`It did not serve: ${output}`);
}

it('gives the test command that CI runs', () => {
  const script = readFileSync(`${root}.ci/run`, 'utf8');
  for (const command of test!.trim().split(' && ')) expect(script).toContain(`\n${command}`);
});

it('has commands that serve, hold a chat and play the story', async () => {
  const url = await start();
  const script = sessions.join('').replaceAll('http://127.0.0.1:4780', url);
  const { stdout } = await promisify(execFile)('sh', ['-ec', script], { cwd: root, env });
  expect(stdout).toMatch(/"lastTurn":1.*"messages".*Production needs approval.*"receiptId".*"ok":true/);
  expect(stdout).not.toContain('"code":');
  const timeless = (text: string) => text.replaceAll(/_[\da-f]{10,}_/g, '_…_').replaceAll(/ +/g, ' ');
  for (const line of blocksIn('text').join('').split('\n'))
    expect(timeless(stdout)).toContain(timeless(line).trim());
});

it('has a chat loop that remembers', async () => {
  const given = `import OpenAI from 'openai';
    const [openai, model, questions] = [new OpenAI(), 'any', ['My locker is 4412.', 'Which locker?']];`;
  world.model.next({ text: 'Noted.' }, { text: 'It is 4412.' });
  const ran = await runNode(['--input-type=module', '--eval', given + blocksIn('js').join('')], {
    env: {
      TURNLOG_URL: world.options.turnlog.url,
      OPENAI_BASE_URL: world.model.baseUrl,
      OPENAI_API_KEY: 'none',
    },
  });
  expect(ran).toMatchObject({ code: 0 });
  expect(JSON.stringify(world.model.requests.at(-1))).toMatch(/My locker is 4412.*Noted.*Which locker/);
});

it('links, as the whole manual does, only to files and headings that exist', () => {
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync(`${root}docs`, { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
  ];
  const anchorsOf = (file: string) =>
    Array.from(readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading!
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      Array.from(readFileSync(root + page, 'utf8').matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g))
        .filter(([, path, anchor]) => {
          const file = path ? join(root, dirname(page), path) : root + page;
          return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
        })
        .map(([link]) => `${page} ${link}`),
    );
  expect(broken).toEqual([]);
});
