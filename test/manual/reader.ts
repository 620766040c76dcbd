import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from '../cli/run.js';
import { builtCommand } from '../support/server.js';
import { fileNameOf, matchesShown, type Sample, samplesOf, withoutInstalls } from './samples.js';

export interface ReaderOptions {
  /** The scripted model. */
  readonly modelUrl: string;
  /** What the reader types into a program that reads its standard input. */
  readonly typed?: string | undefined;
  /** Ends a sample that hangs. */
  readonly signal?: AbortSignal;
}

/** What the pages tell the reader to install. A sample can import nothing else. */
const installed = {
  turnlog: root,
  'turnlog-client': `${root}packages/client`,
  openai: `${root}node_modules/openai`,
};
const defaultUrl = /http:\/\/(127\.0\.0\.1|localhost):4780/g;
const serveCommand = /^(npx turnlog serve|npm start)\b.*$/m;

/**
 * Follows a page from top to bottom in an empty folder, as its reader would, and rejects at the first sample that
 * fails or prints something other than the page shows.
 *
 * - A `js` or `ts` sample is saved under the name in its first line. It is run at once, unless a command of the page
 *   runs it or another sample imports it.
 * - An `sh` sample runs in a shell of its own. One that starts a server leaves it running, on a free port.
 * - A `python` sample is a complete program that calls a server.
 */
export async function follow(page: string, options: ReaderOptions): Promise<void> {
  const samples = samplesOf(page);
  const reader = new Reader(samples, options);
  try {
    for (const sample of samples) {
      await reader.check(sample).catch((error: Error) => {
        throw new Error(`Line ${sample.line}: ${error.message}`);
      });
    }
  } finally {
    await reader.close();
  }
}

class Reader {
  private readonly folder = mkdtempSync(join(tmpdir(), 'turnlog-manual-'));
  private readonly running = new Map<ChildProcessWithoutNullStreams, Promise<unknown>>();
  private serverUrl: string | undefined;

  constructor(
    private readonly samples: readonly Sample[],
    private readonly options: ReaderOptions,
  ) {
    const modules = join(this.folder, 'node_modules');
    mkdirSync(join(modules, '.bin'), { recursive: true });
    for (const [name, target] of Object.entries(installed)) symlinkSync(target, join(modules, name));
    // An install makes the command executable, and the build does not.
    writeFileSync(join(modules, '.bin/turnlog'), `#!/bin/sh\nexec node '${builtCommand}' "$@"\n`, {
      mode: 0o755,
    });
    options.signal?.addEventListener('abort', () => void this.stopAll());
  }

  async check(sample: Sample): Promise<void> {
    const output = await this.run(sample);
    if (sample.shownOutput !== undefined && !matchesShown(output, sample.shownOutput))
      throw new Error(`The page shows:\n${sample.shownOutput}\nThe sample printed:\n${output}`);
  }

  async close(): Promise<void> {
    await this.stopAll();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private run(sample: Sample): Promise<string> {
    if (sample.language === 'sh') return this.runShell(withoutInstalls(sample.code));
    return sample.language === 'python' ? this.runPython(sample) : this.runModule(sample);
  }

  private async runShell(script: string): Promise<string> {
    const serve = serveCommand.exec(script)?.[0];
    if (serve === undefined) return this.outputOf('sh', ['-ec', this.onFreePort(script)]);
    if (serve !== script) throw new Error('A server keeps its terminal, so start it in a block of its own.');
    return this.serve(serve);
  }

  private async runModule(sample: Sample): Promise<string> {
    const name = fileNameOf(sample);
    const file = name.replace(/\.mts$/, '.mjs');
    const code = this.onFreePort(sample.code);
    writeFileSync(join(this.folder, file), sample.language === 'ts' ? await withoutTypes(code) : code);
    const isRunLater = this.samples
      .slice(this.samples.indexOf(sample) + 1)
      .some((later) => later.code.includes(`node ${name}`) || later.code.includes(`from './${name}'`));
    return isRunLater && sample.shownOutput === undefined ? '' : this.outputOf('node', [file]);
  }

  private async runPython({ code, line }: Sample): Promise<string> {
    if (!this.serverUrl) await this.serve('npx turnlog serve');
    const file = `sample_${line}.py`;
    writeFileSync(join(this.folder, file), this.onFreePort(code));
    return this.outputOf(process.env.TURNLOG_TEST_PYTHON!, [file]);
  }

  /** Stops the page's earlier server first, as the reader must. */
  private async serve(command: string): Promise<string> {
    await this.stopAll();
    // `npm start` is typed in a clone. Its store still belongs in the scratch folder.
    const child = command.startsWith('npm start')
      ? this.spawn('sh', ['-c', command], root, { TURNLOG_DATABASE: join(this.folder, 'data/turnlog.db') })
      : this.spawn('sh', ['-c', command]);
    const errors = text(child.stderr);
    let output = '';
    for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
      this.serverUrl = /listening on (http:[^\s,]+)[\s,]/.exec((output += chunk))?.[1];
      if (this.serverUrl) break;
    }
    if (!this.serverUrl) throw new Error(`It did not serve:\n${output}${await errors}`);
    child.stdout.resume();
    return output;
  }

  private async outputOf(command: string, args: readonly string[]): Promise<string> {
    const child = this.spawn(command, args);
    child.stdin.on('error', () => {}).end(this.options.typed);
    const [output, errors, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (code !== 0) throw new Error(`The sample exited with ${code}:\n${output}${errors}`);
    return output;
  }

  /** With none of the developer's own variables, which may name a real store or model. */
  private spawn(command: string, args: readonly string[], cwd = this.folder, variables = {}) {
    const env = {
      PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
      HOME: this.folder,
      OPENAI_BASE_URL: this.options.modelUrl,
      OPENAI_API_KEY: 'none',
      PYTHONPATH: `${root}packages/python/src`,
      PYTHONDONTWRITEBYTECODE: '1',
      TURNLOG_PORT: '0',
      // Left unset, a command would call the default port, where the developer's own server may be.
      TURNLOG_URL: this.serverUrl ?? 'the page has started no server',
      // npx must never fetch a package that it does not find.
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
      ...variables,
    };
    const child = spawn(command, args, { cwd, env, detached: true });
    const forget = () => this.running.delete(child);
    this.running.set(child, once(child, 'close').then(forget, forget));
    return child;
  }

  private onFreePort(code: string): string {
    return code.replaceAll(defaultUrl, () => {
      if (!this.serverUrl) throw new Error('The sample calls a server, and the page has started none.');
      return this.serverUrl;
    });
  }

  private async stopAll(): Promise<void> {
    for (const child of this.running.keys()) stopGroupOf(child);
    await Promise.all(this.running.values());
  }
}

/** The shell and npm stand between this process and a server, so the whole process group gets the signal. */
function stopGroupOf({ pid }: ChildProcessWithoutNullStreams): void {
  try {
    process.kill(-pid!);
  } catch (error) {
    // A group can be gone before its `close` event arrives.
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Node 20 cannot run TypeScript itself. */
async function withoutTypes(code: string): Promise<string> {
  const { default: ts } = await import('typescript');
  const compilerOptions = { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ESNext };
  return ts.transpileModule(code, { compilerOptions }).outputText;
}
