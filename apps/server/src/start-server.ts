import 'reflect-metadata';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { MemoryOptions } from '#memory';
import { countTokens } from '#messages';
import { ApiKeys, CleanUps, openResources } from '#service';
import { refuseOpenAddress } from './auth/keyless.js';
import type { Config } from './config/config.js';
import { serveConsole } from './console/serve-console.js';
import { GrpcServer } from './grpc/grpc-server.js';
import { Drain } from './lifecycle/drain.js';
import { addressOf, listenError } from './lifecycle/listen-error.js';
import { Log } from './monitoring/log.js';
import { startTracing } from './monitoring/tracing.js';
import { httpAdapter } from './rest/http-adapter.js';
import { serveDocs } from './rest/serve-docs.js';
import { type Resources, ServerModule } from './server.module.js';

export interface RunningServer {
  readonly url: string;
  readonly grpcAddress: string;
  /** Every HTTP route, as in `GET /health/live`. */
  readonly routes: readonly string[];
  /** Drains, then closes what the server opened. A store or an embedder that was passed in stays open. */
  close(): Promise<void>;
}

/** Resolves once it serves. Rejects with a message of one line, and leaves nothing open. */
export async function startServer(
  config: Config,
  overrides: Partial<MemoryOptions> = {},
): Promise<RunningServer> {
  const cleanUps = new CleanUps();
  try {
    const resources = await openServerResources(config, overrides, cleanUps);
    const { app, routes } = await createApp(resources);
    const grpc = app.get(GrpcServer);
    const closeApp = async (): Promise<void> => {
      await Promise.all([grpc.close(), app.close()]);
    };
    const addresses = await listen(app, config)
      .then(async (url) => ({ url, grpcAddress: await grpc.listen() }))
      .catch(async (error: unknown) => {
        await closeApp();
        throw error;
      });
    resources.log.info(addresses, 'listening');

    const drain = app.get(Drain);
    let closing: Promise<void> | undefined;
    return {
      ...addresses,
      routes,
      close: () => (closing ??= drain.run(closeApp).finally(() => cleanUps.run())),
    };
  } catch (error) {
    await cleanUps.run();
    throw error;
  }
}

async function openServerResources(
  config: Config,
  overrides: Partial<MemoryOptions>,
  cleanUps: CleanUps,
): Promise<Resources> {
  const log = new Log(config.logLevel);
  cleanUps.add(() => log.close());
  for (const variable of config.unknownVariables) log.warn({ variable }, 'not a setting, so it is ignored');

  const memory = await openResources(config, overrides, cleanUps);
  const keys = new ApiKeys(memory.store.records);
  if (await keys.isKeyless()) refuseOpenAddress(config);
  const tracing = await startTracing(config.traces);
  cleanUps.add(() => tracing.close());
  // The first count builds the tokenizer's tables. Every server needs them, so no request should wait for that.
  countTokens('Ready.');

  // oxlint-disable-next-line typescript/no-misused-spread -- Config is a class only to be injected.
  return { config: { ...config, limits: memory.limits }, memory, keys, log, tracing };
}

async function createApp(resources: Resources): Promise<{ app: NestFastifyApplication; routes: string[] }> {
  const adapter = httpAdapter(resources.config);
  const routes: string[] = [];
  adapter.getInstance().addHook('onRoute', ({ method, url }) => {
    routes.push(...[method].flat().map((verb) => `${verb} ${url}`));
  });
  const options = { logger: false, abortOnError: false, bodyParser: false } as const;
  const module = ServerModule.register(resources);
  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, options);
  serveDocs(app);
  serveConsole(app);
  return { app, routes };
}

async function listen(app: NestFastifyApplication, { host, port, tls }: Config): Promise<string> {
  await app.init();
  await app.listen(port, host).catch((error: unknown) => {
    throw listenError(error, host, port, '--port');
  });
  const bound = app.getHttpServer().address() as AddressInfo;
  return `${tls ? 'https' : 'http'}://${addressOf(host, bound.port)}`;
}
