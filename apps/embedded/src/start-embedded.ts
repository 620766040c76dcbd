import { randomUUID } from 'node:crypto';
import { EventBus } from '@nestjs/cqrs';
import { Turnlog } from '#client';
import { TurnlogError } from '#contracts';
import { Background, type MemoryOptions, type OpenedMemory, openMemory, systemClock } from '#memory';
import {
  type AccessRules,
  ApiKeys,
  Authenticator,
  type CallRecorder,
  CleanUps,
  type Environment,
  Gateway,
  KeyOperations,
  openResources,
  RateLimiter,
} from '#service';
import { EmbeddedTurnlog } from './embedded-turnlog.js';
import { InProcessTransport } from './in-process-transport.js';
import { listen } from './listeners.js';
import { keepingAlive, OpenCalls } from './open-calls.js';
import type { EmbeddedOptions } from './options.js';
import { identityOf, otherIdentityOf, readOptions } from './read-options.js';
import { runBackgroundWork } from './run-background-work.js';

/** Rejects with a message of one line, and leaves nothing open. */
export async function startEmbedded(
  options: EmbeddedOptions,
  env: Environment,
  overrides: Partial<MemoryOptions> = {},
): Promise<EmbeddedTurnlog> {
  const config = readOptions(options, env);
  const identity = identityOf(options);
  const cleanUps = new CleanUps();
  const calls = new OpenCalls();
  const opened = await keepingAlive(async () => {
    const settings = {
      clock: systemClock({ keepsProcessAlive: false }),
      workers: Math.max(1, config.workers),
      worksOnDemand: options.background === false || config.workers === 0,
      namesCommits: options.onCommit !== undefined,
      isAppIdle: () => calls.isIdle,
      ...overrides,
    };
    try {
      return await openMemory(await openResources(config, settings, cleanUps));
    } catch (error) {
      await cleanUps.run();
      throw error;
    }
  });
  listen(opened.get(EventBus), options);

  const engine = { id: randomUUID(), gateway: gatewayTo(opened), limits: opened.memory.ports.limits, calls };
  const sending = { timeoutMs: options.timeoutMs, maxRetries: options.maxRetries };
  const close = async (): Promise<void> => {
    // Stopping the memory is what ends the calls that wait for background work.
    await Promise.all([calls.close(), opened.close()]).finally(() => cleanUps.run());
  };
  let closing: Promise<void> | undefined;
  return new EmbeddedTurnlog(sending, new InProcessTransport(engine, identity), {
    as: (caller) => new Turnlog(sending, new InProcessTransport(engine, otherIdentityOf(caller, options))),
    runBackgroundWork: (run = {}) => runBackgroundWork(opened.get(Background), calls, run),
    close: () => (closing ??= keepingAlive(close)),
  });
}

/** The app is its own log: it gets each error, with the cause that a server would only write down. */
const recorder: CallRecorder = {
  begin: () => ({
    end() {},
    fail: (cause) =>
      cause instanceof TurnlogError
        ? cause
        : new TurnlogError('internal', 'Turnlog failed. The "cause" of this error says why.', {}, { cause }),
  }),
};

/** No browser can reach this gateway, and only a key's own rate limit applies. */
const rules: AccessRules = { requestsPerMinute: 0, checkKeyless() {} };

function gatewayTo({ memory }: OpenedMemory): Gateway {
  const keys = new ApiKeys(memory.ports.store.records);
  const limiter = new RateLimiter(rules, memory.ports);
  return new Gateway(new Authenticator(keys, rules), limiter, recorder, memory, new KeyOperations(keys));
}
