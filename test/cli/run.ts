import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const main = `${root}dist/apps/cli/src/main.js`;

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
