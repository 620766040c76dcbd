import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { scopes, writeJson } from '#contracts';
import { type Clock, defaultTenant, type MemoryOperation, type MemoryOptions, openMemory } from '#memory';
import type { Store } from '#store';
import { createSummarizer, type Summarizer } from '#summarizer';

export const dayMs = 24 * 60 * 60_000;
export const soon = { timeout: 30_000, interval: 50 };
const extractive = createSummarizer({ kind: 'extractive' });

/** The system's clock, set wrong by `aheadMs`. Timers do not notice, as in a real process. */
export class SettableClock implements Clock {
  aheadMs = 0;

  now() {
    return Date.now() + this.aheadMs;
  }

  sleep(ms: number, signal?: AbortSignal) {
    return sleep(ms, undefined, { signal }).catch(() => undefined);
  }

  every(ms: number, tick: () => void) {
    const timer = setInterval(tick, ms);
    return () => clearInterval(timer);
  }
}

/** A model call that ends only when its caller gives up. */
export function hang(signal: AbortSignal) {
  return new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
}

/** The default summarizer, with something done ahead of each call. It gets the text of the sources. */
export function summarizerThat(before: (sources: string, signal: AbortSignal) => unknown): Summarizer {
  return {
    version: extractive.version,
    definition: extractive.definition,
    async summarize(task, signal) {
      await before(task.passages.map(({ text }) => text).join('\n'), signal);
      return extractive.summarize(task, signal);
    },
  };
}

/** The handlers and background loops of one instance, until the test ends. */
export async function startInstance(store: Store, options: Partial<MemoryOptions> = {}) {
  const opened = await openMemory({ store, summarizer: extractive, ...options });
  onTestFinished(() => opened.close());

  const tenant = (name: string) => {
    const call = async (operation: MemoryOperation, fields: Record<string, unknown> = {}) => {
      const caller = { tenant: name, actor: 'test', scopes };
      return JSON.parse(writeJson(await opened.memory.execute(operation, fields, { caller })));
    };
    const chat = (conversationId: string) => ({
      call: (operation: MemoryOperation, fields = {}) => call(operation, { conversationId, ...fields }),
      append: (messages: object[], fields = {}) =>
        call('appendMessages', { conversationId, messages, ...fields }),
      configure: (settings: object) => call('putConversation', { conversationId, settings }),
      summaries: async () => (await call('listSummaries', { conversationId })).summaries,
      /** The numbers of the turns that still hold their text. */
      readableTurns: async () =>
        (await call('listTurns', { conversationId })).turns.flatMap(({ turn, erased }: any) =>
          erased ? [] : [turn],
        ),
    });
    return { call, chat };
  };
  return { ...tenant(defaultTenant), tenant, memory: opened.memory, stop: () => opened.close() };
}
