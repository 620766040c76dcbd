import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Recovery, Store } from '#store';
import { createSummarizer } from '#summarizer';
import { Memory, type MemoryOptions } from '../core/index.js';
import { LossRecovery } from '../recovery/accept-losses.js';
import type { Loss } from '../recovery/find-losses.js';
import { MemoryModule } from './memory.module.js';

export interface OpenedMemory {
  readonly memory: Memory;
  /** Leaves the store open. */
  close(): Promise<void>;
}

function start(options: MemoryOptions): Promise<INestApplicationContext> {
  return NestFactory.createApplicationContext(MemoryModule.register(options), {
    logger: false,
    abortOnError: false,
  });
}

/** The handlers with no transport in front of them. */
export async function openMemory(options: MemoryOptions): Promise<OpenedMemory> {
  const app = await start(options);
  return { memory: app.get(Memory), close: () => app.close() };
}

/** Runs `LossRecovery` on a store that no server is using. */
export async function acceptLosses(store: Store, recovery: Recovery, losses: readonly Loss[]): Promise<void> {
  // With no workers it summarizes nothing: what the erasures invalidate is left to the server's summarizer.
  const app = await start({ store, summarizer: createSummarizer({ kind: 'extractive' }), workers: 0 });
  await app
    .get(LossRecovery)
    .accept(recovery, losses)
    .finally(() => app.close());
}
