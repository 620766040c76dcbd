import { subscribe } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';
import { host, options } from './host.js';

const { openTurnlog } = await import(options.install.embedded);
const turnlog = await openTurnlog({
  database: options.database,
  ...options.options,
  onError(error) {
    console.error(error);
    process.exit(1);
  },
});

/** By cache: the look-ups and misses since `watchCaches`. */
const lookUps = new Map();

host({
  async append(conversationId, messages) {
    await turnlog.appendMessages({ conversationId, messages });
  },
  async context(conversationId, { messages, ...fields }) {
    return (await turnlog.buildContext({ conversationId, ...fields, append: messages && { messages } }))
      .messages;
  },
  async settle() {
    if (!(await turnlog.runBackgroundWork()).isDone) throw new Error('The background work did not end.');
    // It does not wait for work that the background loops have taken up, but that work shows as CPU time.
    for (let isBusy = true; isBusy;) {
      const before = process.cpuUsage();
      await sleep(30);
      const { user, system } = process.cpuUsage(before);
      isBusy = user + system > 5000;
    }
  },
  /** lru-cache publishes every look-up once it has a subscriber, which slows it. So nothing is timed after this. */
  watchCaches() {
    subscribe('lru-cache:metrics', ({ op, cache, get }) => {
      if (op !== 'get') return;
      const { count = 0, misses = 0 } = lookUps.get(cache) ?? {};
      lookUps.set(cache, { count: count + 1, misses: misses + (get === 'miss' ? 1 : 0) });
    });
  },
  caches: () =>
    Array.from(lookUps, ([cache, counts]) => ({
      ...counts,
      maxBytes: cache.maxSize,
      bytes: cache.calculatedSize,
      entries: cache.size,
    })),
  close: () => turnlog.close(),
});
