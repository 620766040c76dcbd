import { onTestFinished } from 'vitest';
import { scopes, writeJson } from '#contracts';
import { type MemoryOperation, type MemoryOptions, openMemory } from '#memory';
import type { Embedder } from '#recall';
import { openStore, type StoreOptions } from '#store';
import { createSummarizer } from '#summarizer';
import { freshOptions } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';

export type Instance = Awaited<ReturnType<typeof start>>;

/** One instance, closed when the test ends. It does background work only in `compact`. */
export async function start(settings: Partial<MemoryOptions> = {}, given?: StoreOptions) {
  const options = given ?? (await freshOptions(sqlite));
  const store = await openStore(options);
  const summarizer = createSummarizer({ kind: 'extractive' });
  const opened = await openMemory({ store, summarizer, workers: 0, ...settings });
  onTestFinished(() => opened.close().then(() => store.close()));

  const call = async (name: MemoryOperation, fields: object, tenant = 'default'): Promise<any> => {
    const request = name.endsWith('User') ? { ...fields } : { conversationId: 'chat', ...fields };
    const answer = await opened.memory.execute(name, request, { caller: { tenant, actor: 'test', scopes } });
    return JSON.parse(writeJson(answer));
  };
  const search = (query: string, fields = {}) => call('searchConversation', { query, ...fields });
  return {
    options,
    store,
    call,
    search,
    append: (messages: object[], fields = {}) => call('appendMessages', { messages, ...fields }),
    compact: (fields = {}) => call('compact', { wait: true, ...fields }),
    texts: async (query: string, fields = {}): Promise<string[]> =>
      (await search(query, fields)).hits.map((hit: any) => hit.text),
    stream: async () => (await store.directory.find('default', 'chat'))!.events,
  };
}

export const turn = (text: string, reply = 'Noted.') => [
  { role: 'user', content: text },
  { role: 'assistant', content: reply },
];

export const filler = (turns: number) =>
  Array.from({ length: turns }, (_, index) => turn(`Lorem ipsum dolor ${index % 97}x.`, 'Amet elit.')).flat();

const topics = [/dog|puppy|beagle/i, /gate|door|entrance/i, /flight|plane/i];

/** Knows a few synonyms, with 16 dimensions for each topic. Any other text points away from all of them. */
export function topicVector(text: string) {
  const found = topics.map((topic) => topic.test(text));
  return [...found, !found.includes(true)].flatMap((has) => Array<number>(16).fill(Number(has)));
}

export function topicEmbedder(name = 'topics') {
  const seen: string[] = [];
  const embedder = {
    name,
    seen,
    before: async (_texts: readonly string[], _signal: AbortSignal) => {},
    async embed(texts: readonly string[], signal: AbortSignal) {
      await embedder.before(texts, signal);
      seen.push(...texts);
      return texts.map(topicVector);
    },
    close() {},
  };
  return embedder satisfies Embedder;
}

/** From the build, because it starts a process. */
export async function localEmbedder(model?: string): Promise<Embedder> {
  const built = await import(new URL('../../dist/libs/recall/src/index.js', import.meta.url).href);
  const embedder: Embedder = built.createEmbedder({ kind: 'local', model });
  onTestFinished(() => embedder.close());
  return embedder;
}
