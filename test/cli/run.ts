import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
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

const asUrl = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;

/** A module that writes the URL of all that is loaded to `list`. A pipe could fill up, and then fail the write. */
function listingLoads(list: string): string {
  const note = `import { appendFileSync } from 'node:fs';
    const note = (url) => appendFileSync(${JSON.stringify(list)}, url + '\\n');`;
  const hook = `${note} export const load = (url, context, next) => (note(url), next(url, context));`;
  // The hook does not see what `require` loads.
  return `${note}
    import { createRequire, register } from 'node:module';
    import { pathToFileURL } from 'node:url';
    register(${JSON.stringify(asUrl(hook))});
    const { cache } = createRequire(process.execPath);
    process.on('exit', () => Object.keys(cache).forEach((path) => note(pathToFileURL(path))));`;
}

/** The files that a run of Node loads. */
export async function filesLoadedBy(args: readonly string[], options?: RunOptions): Promise<string[]> {
  const list = join(scratchFolder(), 'loads');
  const { code, stderr } = await runNode(['--import', asUrl(listingLoads(list)), ...args], options);
  if (code !== 0) throw new Error(stderr);
  return [...new Set(readFileSync(list, 'utf8').match(/^file:.*/gm))].map((url) => fileURLToPath(url));
}

/** The packages that these files belong to, or hold a copy of. In a bundle, a comment names the source of each part. */
export function packagesIn(files: readonly string[]): string[] {
  const sources = files.flatMap((file) =>
    file.startsWith(`${root}dist/`) ? (readFileSync(file, 'utf8').match(/^\/\/ \S+$/gm) ?? []) : [file],
  );
  const names = sources.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  return [...new Set(names)].sort();
}

export async function packagesLoadedBy(args: readonly string[], options?: RunOptions): Promise<string[]> {
  return packagesIn(await filesLoadedBy(args, options));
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
