import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Turnlog } from '#client';
import type { MemoryOptions } from '#memory';
import { readConfig, type RunningServer, startServer } from '#server';
import { openStore } from '#store';
import { type FreshStore, sqlite, type StoreKind } from './stores.js';

export const builtCommand = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

export interface ServerOptions {
  /** A kind of store to make afresh and remove at the end, or a store that the test owns. Default: SQLite. */
  readonly store?: StoreKind | FreshStore;
  readonly env?: Record<string, string>;
}

export interface RawRequest {
  /** Text and bytes are sent as they are, and anything else as JSON. */
  readonly body?: unknown;
  readonly key?: string;
  readonly headers?: Record<string, string>;
}

/** A server on free loopback ports. They change when it restarts. */
abstract class ServerUnderTest {
  url = '';
  grpcAddress: string | undefined;

  protected constructor(
    readonly store: FreshStore,
    private readonly ownsStore: boolean,
  ) {}

  /** Sends no key, and never retries, so that a test sees each failure. */
  get client() {
    return this.clientWith('');
  }

  clientWith(apiKey: string) {
    return new Turnlog({ url: this.url, apiKey, maxRetries: 0 });
  }

  /** `body` is the parsed answer, where it is JSON. */
  async request(method: string, path: string, { body, key, headers }: RawRequest = {}) {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(this.url + path, {
      method,
      headers: {
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...(key !== undefined && { authorization: `Bearer ${key}` }),
        ...headers,
      },
      ...(body !== undefined && { body: isRaw ? body : JSON.stringify(body) }),
    });
    const text = await response.text();
    const isJson = /^application\/(problem\+)?json/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson && JSON.parse(text || 'null'),
    };
  }

  /** The name by which the log refers to a conversation. */
  async streamOf(tenant: string, conversationId: string) {
    const store = await openStore(this.store.options);
    const streams = await store.directory.find(tenant, conversationId).finally(() => store.close());
    return streams?.events.name;
  }

  /** Stops the server and keeps its store. */
  abstract stop(): Promise<unknown>;

  async close() {
    await this.stop();
    if (this.ownsStore) await this.store.cleanUp();
  }

  protected variables(env: ServerOptions['env']) {
    return {
      TURNLOG_PORT: '0',
      TURNLOG_LOG_LEVEL: 'silent',
      TURNLOG_DATABASE: this.store.options.database,
      TURNLOG_EVENT_STORE: this.store.options.eventStore,
      ...env,
    };
  }
}

async function storeOf({ store = sqlite }: ServerOptions): Promise<[FreshStore, boolean]> {
  return 'create' in store ? [await store.create(), true] : [store, false];
}

export interface TestServerOptions extends ServerOptions {
  readonly memory?: Partial<MemoryOptions>;
}

/** A server in the test's own process. */
export class TestServer extends ServerUnderTest {
  running: RunningServer | undefined;
  private options: TestServerOptions = {};

  static async start(options: TestServerOptions = {}) {
    const server = new TestServer(...(await storeOf(options)));
    await server.restart(options).catch(async (error) => {
      await server.close();
      throw error;
    });
    return server;
  }

  /** On the same store. An option that is given replaces the earlier one. */
  async restart(options: Omit<TestServerOptions, 'store'> = {}) {
    await this.stop();
    this.options = { ...this.options, ...options };
    this.running = await startServer(readConfig(this.variables(this.options.env)), this.options.memory);
    this.url = this.running.url;
    this.grpcAddress = this.running.grpcAddress;
  }

  async stop() {
    await this.running?.close();
  }
}

export interface ServerProcessOptions extends ServerOptions {
  /** A command that runs the rest of its arguments, such as `['prlimit', '--fsize=1000000']`. */
  readonly under?: readonly string[];
}

/** The built `turnlog serve`, as a process of its own. */
export class ServerProcess extends ServerUnderTest {
  child: ChildProcess | undefined;
  /** Its standard error since it last started: the log. */
  stderr = '';
  private exited: Promise<unknown[]> = Promise.resolve([]);
  private options: ServerProcessOptions = {};

  static async start(options: ServerProcessOptions = {}) {
    const server = new ServerProcess(...(await storeOf(options)));
    await server.restart(options).catch(async (error) => {
      await server.close();
      throw error;
    });
    return server;
  }

  /** On the same store. An option that is given replaces the earlier one. */
  async restart(options: Omit<ServerProcessOptions, 'store'> = {}) {
    await this.stop();
    this.options = { ...this.options, ...options };
    const [command, ...args] = [
      ...(this.options.under ?? []),
      process.execPath,
      builtCommand,
      'serve',
      '--json',
    ];
    const child = spawn(command, args, {
      env: { PATH: process.env.PATH, ...this.variables(this.options.env) },
    });
    [this.child, this.stderr, this.exited] = [child, '', once(child, 'close')];
    child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    const [line] = await Promise.race([once(child.stdout, 'data'), this.exited.then(() => [])]);
    if (!line) throw new Error(`turnlog serve exited with ${child.exitCode}: ${this.stderr}`);
    ({ url: this.url, grpcAddress: this.grpcAddress } = JSON.parse(String(line)));
  }

  /** Answers the exit code, which is null where the signal killed it. */
  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.child?.kill(signal);
    const [code] = await this.exited;
    return code as number | null;
  }
}
