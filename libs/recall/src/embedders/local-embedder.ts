import { type ChildProcess, fork } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';
import type { Embedder } from './embedder.js';
import type { Answer, Question } from './local-model.js';

const library = '@huggingface/transformers';
const restartAfterMs = 10_000;

/**
 * Runs the model in a process of its own: inference blocks the thread that calls it, and a crash in its native
 * code would end the server.
 */
export class LocalEmbedder implements Embedder {
  readonly name: string;
  private readonly libraryPath = resolveLibrary();
  private readonly answers = new EventEmitter();
  private child: ChildProcess | undefined;
  private failure = { error: '', retryAt: 0 };
  private lastId = 0;

  constructor(private readonly model: string) {
    this.name = `local:${model}`;
    this.child = this.start();
  }

  async embed(texts: readonly string[], signal: AbortSignal): Promise<ArrayLike<number>[]> {
    if (performance.now() < this.failure.retryAt) throw new Error(this.failure.error);
    const id = String(++this.lastId);
    (this.child ??= this.start()).send({ id, texts } satisfies Question);
    const [answer] = (await once(this.answers, id, { signal })) as [Answer];
    if ('error' in answer) throw new Error(answer.error);
    return answer.vectors;
  }

  close(): void {
    this.fail('The embedder is closed.', Infinity);
  }

  private start(): ChildProcess {
    // By way of the package's name, which also works where an app has bundled this file.
    const require = createRequire(createRequire(import.meta.url).resolve('turnlog/package.json'));
    const child = fork(require.resolve('#local-model'), [this.libraryPath, this.model], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const fail = (reason: string): void => {
      if (this.child !== child) return;
      this.fail(
        `The local model ${this.model} is not running: ${reason}`,
        performance.now() + restartAfterMs,
      );
    };
    this.answers.setMaxListeners(0);
    child.on('message', (answer: Answer) =>
      'error' in answer ? fail(answer.error) : this.answers.emit(answer.id, answer),
    );
    child.on('error', (error) => fail(error.message));
    child.on('exit', (code, signal) => fail(`its process ended with ${signal ?? code}`));
    // A server that fails to start must still be able to exit.
    child.unref();
    child.channel?.unref();
    return child;
  }

  private fail(error: string, retryAt: number): void {
    this.child?.kill();
    this.child = undefined;
    this.failure = { error, retryAt };
    for (const id of this.answers.eventNames()) if (id !== 'error') this.answers.emit(id, { error });
  }
}

function resolveLibrary(): string {
  try {
    return createRequire(import.meta.url).resolve(library);
  } catch (cause) {
    throw new Error(
      `The local embedder needs transformers.js, which is an optional install. Run "npm install ${library}" where Turnlog is installed, or choose another embedder.`,
      { cause },
    );
  }
}
