import type { Type } from '@nestjs/common';
import type { Recovery, Store } from '#store';
import { createSummarizer } from '#summarizer';
import { Memory, type MemoryOptions } from '../core/index.js';
import { LossRecovery } from '../recovery/accept-losses.js';
import type { Loss } from '../recovery/find-losses.js';
import { wireMemory } from './wire-memory.js';

/** Nest's lifecycle hooks, in the order in which it calls them. */
const startHooks = ['onModuleInit', 'onApplicationBootstrap'];
const stopHooks = ['onModuleDestroy', 'beforeApplicationShutdown', 'onApplicationShutdown'];

export interface OpenedMemory {
  readonly memory: Memory;
  readonly get: <Service>(type: Type<Service>) => Service;
  /** Leaves the store open. */
  close(): Promise<void>;
}

/** The handlers with no transport in front of them. */
export async function openMemory(options: MemoryOptions): Promise<OpenedMemory> {
  const { get, services } = wireMemory(options);
  await callHooks(services, startHooks);
  return { memory: get(Memory), get, close: () => callHooks(services, stopHooks) };
}

async function callHooks(services: readonly object[], hooks: readonly string[]): Promise<void> {
  for (const hook of hooks)
    await Promise.all(
      services.map((service) => (service as Partial<Record<string, () => unknown>>)[hook]?.()),
    );
}

/** Runs `LossRecovery` on a store that no server is using. */
export async function acceptLosses(store: Store, recovery: Recovery, losses: readonly Loss[]): Promise<void> {
  // With no workers it summarizes nothing: what the erasures invalidate is left to the server's summarizer.
  const opened = await openMemory({
    store,
    summarizer: createSummarizer({ kind: 'extractive' }),
    workers: 0,
  });
  await opened
    .get(LossRecovery)
    .accept(recovery, losses)
    .finally(() => opened.close());
}
