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
