import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const bench = join(import.meta.dirname, '..');
export const root = join(bench, '../..');

export function installPeers() {
  if (existsSync(join(bench, 'node_modules'))) return;
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd: bench,
    stdio: ['ignore', 2, 2],
  });
}

export const versionOf = (name) =>
  JSON.parse(readFileSync(join(bench, 'node_modules', name, 'package.json'), 'utf8')).version;

/**
 * Mastra needs Node 22, so every system runs on it. A SQLite binding fits one version of Node, so the build is copied
 * to a folder that has its own. Node finds every other package one folder up, in the checkout's node_modules.
 */
export function installTurnlog(checkout, folder) {
  const script = 'variables=$(.ci/tools node22) && eval "$variables" && printf %s "$TURNLOG_TEST_NODE22"';
  const tools = String(execFileSync('bash', ['-c', script], { cwd: root, stdio: ['ignore', 'pipe', 2] }));
  const copy = join(folder, 'turnlog');
  mkdirSync(join(copy, 'node_modules'), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  symlinkSync(join(tools, 'better-sqlite3'), join(copy, 'node_modules/better-sqlite3'));
  for (const name of ['package.json', 'dist'])
    cpSync(join(checkout, name), join(copy, name), { recursive: true });
  const require = createRequire(join(copy, 'package.json'));
  return {
    node: join(tools, 'node/bin/node'),
    dist: join(copy, 'dist'),
    command: join(copy, require('./package.json').bin.turnlog),
    embedded: require.resolve('turnlog/embedded'),
    sqlite: require.resolve('better-sqlite3'),
  };
}
