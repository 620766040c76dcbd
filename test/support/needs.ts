import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

const { env } = process;

/** `.ci/run` sets this, having installed what the suites need. The usual `CI` says nothing about what is installed. */
export const isSkippingForbidden = env.TURNLOG_TEST_NO_SKIPS === '1';

export const chromiumPath =
  env.CHROMIUM_PATH ||
  (env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);

function canResolve(name: string) {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}

const needs = {
  '../shared/data': {
    isMet: () => existsSync('../shared/data'),
    remedy: 'It holds public data sets that are not part of this repository.',
  },
  Chromium: { isMet: () => chromiumPath, remedy: 'Run .ci/tools chromium, or set CHROMIUM_PATH.' },
  grpcurl: { isMet: () => env.TURNLOG_TEST_GRPCURL, remedy: 'Run: eval "$(.ci/tools grpcurl)"' },
  openssl: { isMet: () => !spawnSync('openssl', ['version']).error, remedy: 'Install OpenSSL.' },
  PostgreSQL: {
    isMet: () => env.TURNLOG_TEST_DATABASE,
    remedy: 'Run: export TURNLOG_TEST_DATABASE=$(.ci/postgres start)',
  },
  prlimit: { isMet: () => !spawnSync('prlimit', ['--version']).error, remedy: 'Install util-linux.' },
  Python: { isMet: () => env.TURNLOG_TEST_PYTHON, remedy: 'Run: eval "$(.ci/tools python)"' },
  'transformers.js': {
    isMet: () => canResolve('@huggingface/transformers'),
    remedy: 'Run: eval "$(.ci/tools embedder)"',
  },
  workerd: { isMet: () => env.TURNLOG_TEST_WORKERD, remedy: 'Run: eval "$(.ci/tools workerd)"' },
};

const reported = new Set<string>();

/** For `skipIf`. Says what is missing and how to get it, and throws that where skipping is forbidden. */
export function lacks(name: keyof typeof needs): boolean {
  const { isMet, remedy } = needs[name];
  if (isMet()) return false;
  const message = `${name} is missing. ${remedy}`;
  if (isSkippingForbidden) throw new Error(message);
  if (!reported.has(name)) process.stderr.write(`Skipping tests, because ${message}\n`);
  reported.add(name);
  return true;
}
