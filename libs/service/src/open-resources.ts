import type { MemoryOptions } from '#memory';
import { createEmbedder } from '#recall';
import { openStore } from '#store';
import { createSummarizer } from '#summarizer';
import type { ServiceConfig } from './config/service-config.js';

/** What to undo, for whoever opens several things and may fail half way. */
export class CleanUps {
  private readonly steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.steps.push(step);
  }

  /** The newest first. Each runs once. */
  async run(): Promise<void> {
    for (const step of this.steps.splice(0).reverse()) await step();
  }
}

/** Opens the store and the models that the settings name. What `overrides` brings is not closed by `cleanUps`. */
export async function openResources(
  config: ServiceConfig,
  overrides: Partial<MemoryOptions>,
  cleanUps: CleanUps,
): Promise<MemoryOptions & Pick<ServiceConfig, 'limits'>> {
  const summarizer = overrides.summarizer ?? createSummarizer(config.summarizer);
  const embedder = overrides.embedder ?? (config.embedder && createEmbedder(config.embedder));
  if (!overrides.embedder) cleanUps.add(() => embedder?.close());
  const store = overrides.store ?? (await openStore(config.store));
  if (!overrides.store) cleanUps.add(() => store.close());

  const { limits, models, cacheBytes, textCacheBytes, workers } = config;
  return { limits, models, cacheBytes, textCacheBytes, workers, ...overrides, store, summarizer, embedder };
}
