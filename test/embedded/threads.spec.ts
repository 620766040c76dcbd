import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { freshStore } from './fixtures.js';

it('loses nothing when its threads crash, replaces them, and still lets the process exit', async () => {
  const app = join(import.meta.dirname, '../package/use-threads.js');
  const { database } = await freshStore();
  const { stdout } = await promisify(execFile)(process.execPath, [app, database], { env: {} });
  expect(JSON.parse(stdout)).toEqual({ verified: true, stored: 61, keepsRule: true });
});

const appWithLongText = `
  import { openTurnlog } from 'turnlog/embedded';
  const turnlog = await openTurnlog({ database: ':memory:' });
  const chat = turnlog.conversation('chat');
  const content = 'Never deploy on a Friday. ' + 'The crate went to the dock. '.repeat(4000);
  const later = Array.from({ length: 60 }, (_, n) => ({ role: n % 2 ? 'user' : 'assistant', content: 'Crate ' + n }));
  await chat.appendMessages({ messages: [{ role: 'user', content }, ...later] });
  const { summaries } = await chat.compact({ wait: true });
  console.log(summaries[0].text);
  await turnlog.close();`;
const failInThreads = `data:text/javascript,import{isMainThread}from'node:worker_threads';if(!isMainThread)throw(1)`;
const permission = process.allowedNodeEnvironmentFlags.has('--permission')
  ? '--permission'
  : '--experimental-permission';

it.each([
  ['they are not permitted', [permission, '--allow-addons', '--allow-fs-read=*'], {}],
  ['each dies as it starts', [], { NODE_OPTIONS: `--import=${failInThreads}` }],
])('works without threads, and warns once, where %s', async (_, flags, env) => {
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [...flags, '--input-type=module', '--eval', appWithLongText],
    { env, cwd: import.meta.dirname },
  );
  expect(stdout).toContain('Never deploy on a Friday.');
  expect(stderr.match(/cannot start worker threads/g)).toHaveLength(1);
});
