import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { builtCommand } from '../support/server.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export interface RunOptions {
  readonly env?: Record<string, string>;
  readonly input?: string;
}

export interface Ran {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** With none of the developer's own variables, which may name a real store or model. */
export function spawnNode(args: readonly string[], env?: RunOptions['env']): ChildProcessWithoutNullStreams {
  return spawn(process.execPath, args, { cwd: root, env: { PATH: process.env.PATH, ...env } });
}

export async function runNode(args: readonly string[], { env, input }: RunOptions = {}): Promise<Ran> {
  const child = spawnNode(args, env);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}

const listLoads = `import { writeSync } from 'node:fs';
export const load = (url, context, next) => (writeSync(2, url + '\\n'), next(url, context));`;

/** The packages whose modules a run of Node imports. */
export async function packagesLoadedBy(args: readonly string[], options?: RunOptions): Promise<string[]> {
  const asUrl = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
  const hook = `import { register } from 'node:module'; register(${JSON.stringify(asUrl(listLoads))});`;
  const { code, stderr } = await runNode(['--import', asUrl(hook), ...args], options);
  if (code !== 0) throw new Error(stderr);
  const names = Array.from(stderr.matchAll(/.*node_modules\/((?:@[^/]+\/)?[^/]+)/g), ([, name]) => name!);
  return [...new Set(names)].sort();
}

export function turnlog(args: readonly string[], options?: RunOptions): Promise<Ran> {
  return runNode([builtCommand, ...args], options);
}

/** A scratch folder that goes when the test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'turnlog-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
