import { expect, it } from 'vitest';
import { lacks } from '../support/needs.js';
import { follow } from './reader.js';
import { matchesShown, withoutInstalls } from './samples.js';

const block = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
const program = (code: string) => block('js', `// sample.mjs\n${code}`);
const followPage = (...blocks: string[]) => follow(blocks.join('\n'), { modelUrl: 'no model is called' });

it('runs the samples of a page in order, in one folder', async () => {
  const following = followPage(
    block('ts', '// count.mts\nconst count: number = 2;\nconsole.log(count);'),
    block('text', '2'),
    program('console.log(process.argv[2].toUpperCase());'),
    block('sh', 'npm ci && node sample.mjs hello >said.txt # a comment'),
    block('sh', 'cat said.txt'),
    block('text', 'HELLO'),
  );
  await expect(following).resolves.toBeUndefined();
});

it.each([
  ['a program that throws', [program('throw new Error("Broken");')], /^Line 1: .* exited with 1[^]*Broken/],
  ['a command that fails before the last', [block('sh', 'false\ntrue')], /exited with 1/],
  ['a failure in an indented block', ['1. Step\n\n   ```sh\n   false\n   ```\n'], /^Line 3: .* exited/],
  ['other output', [block('sh', 'echo 3 turns'), block('text', '4 turns')], /printed:\n3 turns/],
  ['a package that the reader does not have', [program("import 'zod';")], /Cannot find package 'zod'/],
  ['a program with no file name', [block('js', 'console.log(1);')], /must name the file/],
  ['an unknown language', [block('json', '{}')], /"json" block cannot be run/],
  ['a block with no language', [block('', 'true')], /"" block cannot be run/],
  ['a block that is not closed', ['```sh\nfalse\n'], /not closed/],
  ['output of no sample', [block('text', 'Hello')], /must follow the sample/],
  ['an install by name', [block('sh', 'npm install openai turnlog')], /installs from a registry/],
  ['a call to no server', [block('sh', 'echo http://127.0.0.1:4780/')], /has started none/],
  ['a server that does not start', [block('sh', 'npx turnlog serve --colour')], /did not serve/],
  ['commands after a server', [block('sh', 'npx turnlog serve\nfalse')], /block of its own/],
])('fails a page with %s', async (_fault, blocks, message) => {
  await expect(followPage(...blocks)).rejects.toThrow(message);
});

it.skipIf(lacks('Python'))('gives a Python sample a server, and fails when it does', async () => {
  const calls = `import os, urllib.request
print(urllib.request.urlopen(os.environ["TURNLOG_URL"] + "/v1/conversations").status)`;
  const following = followPage(block('python', calls), block('text', '200'), block('python', 'exit(3)'));
  await expect(following).rejects.toThrow(/^Line 10: The sample exited with 3/);
});

it('leaves out install commands, and nothing beside them', () => {
  expect(withoutInstalls('npm ci && npm pack  # in a clone\npip install ./packages/python')).toBe('');
  expect(withoutInstalls('npm ci && npm start')).toBe('npm start');
  expect(withoutInstalls('npm ci; false')).toBe('npm ci; false');
});

it('lets output differ only in dates, white space and what an ellipsis stands for', () => {
  const output = 'sum_3fa9_12  valid\n2027-01-02T09:30:00.000Z\nturns 1-4\nturns 5-8\n';
  expect(matchesShown(output, 'sum_… valid\n2026-03-02\n…\nturns 5-8')).toBe(true);
  expect(matchesShown(output, 'sum_… invalid\n…')).toBe(false);
  expect(matchesShown(output, 'sum_… valid\n2026-03-02\nturns 1-4')).toBe(false);
  expect(matchesShown(output, '…\nturns 5-8\n…\nturns 1-4\n…')).toBe(false);
});
