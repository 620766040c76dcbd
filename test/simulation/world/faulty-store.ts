import { createHash } from 'node:crypto';
import { TurnlogError } from '#contracts';
import type { Store } from '#store';
import type { IndexKind } from '../model/chat.js';
import { wordsIn } from '../model/words.js';
import type { Instance } from './instance.js';

const writes = /\.(append|destroy|open|unlink|save|drop|advance|claim|renew|release|schedule|put|remove)$/;

/**
 * The store as one instance reaches it, over a network. Each call takes effect at one step and is answered at a
 * later one, so the calls of all instances interleave, and either half can be late or lost.
 */
export function faultyStore(instance: Instance): Store {
  const { world } = instance;
  const { store, scheduler, ledger, random } = world;
  const purged = async () => {
    if (world.readerIsOpen) throw new TurnlogError('store_unavailable', 'A reader is open.');
  };
  const putIndex =
    (kind: IndexKind): Store['segments']['put'] =>
    (stream, segment) => {
      ledger.observeIndex(kind, stream, segment);
      return store[kind].put(stream, segment);
    };
  const local: Partial<Store> = {
    segments: { ...store.segments, put: putIndex('segments') },
    statements: { ...store.statements, put: putIndex('statements') },
    log: {
      ...store.log,
      async append(stream, expectedRevision, events) {
        await store.log.append(stream, expectedRevision, events);
        await ledger.observe(stream, events).catch(scheduler.fail);
      },
      async follow(position, limit, through) {
        // As PostgreSQL answers while an older transaction runs.
        if (scheduler.now < world.projectionsLagUntil) return { events: [], position, caughtUp: false };
        // A run has too few events to fill a page, as a busy log does.
        return store.log.follow(position, world.strikes('shortPage') ? random.between(1, 8) : limit, through);
      },
    },
    keys: {
      ...store.keys,
      async destroy(stream, revisions, options) {
        await store.keys.destroy(stream, revisions);
        if (options?.wait !== false) await purged();
      },
      purged,
    },
    records: {
      ...store.records,
      async put(kind, id, value) {
        await store.records.put(kind, id, value);
        ledger.observeRecord(id, value as object);
      },
    },
  };
  const remote: any = {};
  for (const [part, methods] of Object.entries({ ...store, ...local })) {
    if (typeof methods !== 'object') continue;
    remote[part] = {};
    for (const [method, run] of Object.entries<any>(methods)) {
      const isWrite = writes.test(`${part}.${method}`);
      remote[part][method] = (...args: unknown[]) => {
        const [word] = isWrite ? wordsIn(textIn(args)) : [];
        if (word)
          scheduler.fail(
            new Error(`${part}.${method} stores ${word} unsealed, where no erasure reaches it.`),
          );
        return send(instance, isWrite, () => run(...args));
      };
    }
  }
  // The store's own digest has a random secret, which would enter the events and make each run differ.
  remote.directory.digest = (...ids: string[]) => createHash('sha256').update(JSON.stringify(ids)).digest();
  return remote;
}

function textIn(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('latin1');
  if (typeof value !== 'object' || value === null) return String(value);
  // An event reaches the port with its `plain` text, which is for the cache and is no field of the port's.
  const fields = Object.entries(value).filter(([name]) => name !== 'plain');
  return (value instanceof Map || value instanceof Set ? [...value] : fields.flat()).map(textIn).join(' ');
}

function send(instance: Instance, isWrite: boolean, run: () => Promise<unknown>) {
  const { world } = instance;
  const { random, scheduler } = world;
  const latencyMs = () => (world.strikes('slowCall') ? random.between(20, 600) : random.between(0, 6));
  return new Promise((resolve, reject) => {
    const fail = () =>
      instance.after(latencyMs(), () => reject(new TurnlogError('store_unavailable', 'Down.')));
    // What has been sent arrives even if its sender has crashed since.
    scheduler.after(latencyMs(), async () => {
      if (scheduler.now < world.storeDownUntil || world.strikes('refusedCall')) return fail();
      if (isWrite && world.strikes('lateCommit')) {
        scheduler.after(random.between(10, 600), () => Promise.allSettled([run()]));
        return fail();
      }
      const outcome = run();
      await Promise.allSettled([outcome]);
      if (isWrite && !instance.isDead && world.strikes('crashAfterWrite')) return world.crash(instance);
      if (isWrite && world.strikes('lostAcknowledgement')) return fail();
      instance.after(latencyMs(), () => resolve(outcome));
    });
  });
}
