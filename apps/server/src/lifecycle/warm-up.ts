import { readJson, scopes, writeJson } from '#contracts';
import { defaultTenant, type MemoryOperation, openMemory } from '#memory';
import { openStore } from '#store';
import { createSummarizer } from '#summarizer';

const caller = { tenant: defaultTenant, actor: 'warm-up', scopes };
const turns = 80;

let warmed: Promise<void> | undefined;

/**
 * The first prompt of a process is slow: it loads the tokenizer's vocabulary, and compiles code, schemas and patterns.
 * A sample chat in a temporary store pays for that before the port opens, so that no caller does.
 */
export function warmUp(): Promise<void> {
  return (warmed ??= runSampleChat());
}

async function runSampleChat(): Promise<void> {
  const store = await openStore({ database: ':memory:' });
  const summarizer = createSummarizer({ kind: 'extractive' });
  const opened = await openMemory({ store, summarizer, workers: 0, textCacheBytes: 0 });
  const call = (name: MemoryOperation, fields: object): Promise<string> => {
    const request = readJson(JSON.stringify({ conversationId: 'chat', ...fields }), Infinity);
    return opened.memory.execute(name, request as Record<string, unknown>, { caller }).then(writeJson);
  };
  try {
    const messages = Array.from({ length: turns }, (_, turn) => [
      { role: 'user', content: `Never pay over $${turn} for seat ${turn}. Which ones are left?` },
      { role: 'assistant', content: `Row ${turn} has two seats by the window, and one by the aisle.` },
    ]);
    await call('appendMessages', { messages: messages.flat() });
    await call('compact', { wait: true });
    for (const query of [undefined, 'window seat', undefined])
      await call('buildContext', { budget: 1000, query });
  } finally {
    await opened.close();
    await store.close();
  }
}
