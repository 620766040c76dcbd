// What each cache gains: the CPU time of a call in process, with that cache always missing and with it working.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { scopes, writeJson } from '../../dist/libs/contracts/src/index.js';
import { Caches, openMemory } from '../../dist/libs/memory/src/index.js';
import { o200k } from '../../dist/libs/messages/src/index.js';
import { openStore } from '../../dist/libs/store/src/index.js';
import { createSummarizer } from '../../dist/libs/summarizer/src/index.js';
import { conversation } from './corpus.js';
import { median } from './timing.js';

const rounds = 20;
const roundMs = 150;

/** The name of the cache that misses. */
let off;
const switchable = new WeakSet();

function canMiss(name, cache) {
  if (switchable.has(cache)) return;
  switchable.add(cache);
  const get = cache.get.bind(cache);
  cache.get = (...key) => (off === name ? undefined : get(...key));
}

// The caches of libs/memory are private, so each is caught as it is made, and named by the class that asked for it.
// oxlint-disable-next-line typescript/unbound-method -- It is called with its `this` below.
const { withoutText } = Caches.prototype;
const owners = new Set();
Caches.prototype.withoutText = function (options) {
  owners.add(this);
  const cache = withoutText.call(this, options);
  canMiss(/new (\w+)/.exec(new Error('Who asks?').stack)[1], cache);
  return cache;
};

const folder = mkdtempSync(join(tmpdir(), 'turnlog-bench-'));
const store = await openStore({ database: join(folder, 'caches.db') });
const opened = await openMemory({ store, summarizer: createSummarizer({ kind: 'extractive' }), workers: 0 });
const context = { caller: { tenant: 'default', actor: 'bench', scopes } };
const call = async (name, conversationId, fields) =>
  writeJson(await opened.memory.execute(name, { conversationId, ...fields }, context));

const text = conversation(1);
for (const [id, turns] of Object.entries({ long: 10_000, short: 1000, redacted: 10_000 })) {
  for (let left = turns; left > 0; left -= 500)
    await call('appendMessages', id, { messages: text.turns(500) });
  if (id !== 'redacted') await call('compact', id, { wait: true });
}

const personal = conversation(2, { personalShare: 0.25 });
for (let number = 0; number < 100; number++) {
  await call('putConversation', `ana-${number}`, { userId: 'ana', settings: { userMemory: true } });
  await call('appendMessages', `ana-${number}`, { messages: personal.turns(10) });
}

const [caches] = owners;
const { prompts } = caches;
const sizesFor = prompts.sizesFor.bind(prompts);
prompts.sizesFor = (counter) => {
  const sizes = sizesFor(counter);
  for (const name of ['earlierTurns', 'blocks', 'recalledMessages']) canMiss(name, sizes[name]);
  return sizes;
};
for (const name of ['texts', 'summaryNotes', 'covers']) canMiss(name, prompts[name]);
canMiss('plannedCovers', prompts.plannedCovers.byState);
canMiss('constraintTokens', caches.constraintTokens);
canMiss('ContentCache', caches.contents);
canMiss('mergeCache', o200k.mergeCache);

const { summaries } = JSON.parse(await call('listSummaries', 'long', {}));
const repair = { summaryId: summaries[0].summaryId, reason: 'Benchmark.', wait: true };
let redactedTurn = 0;
const german =
  'Die Rechtsschutzversicherung übernimmt keine Stornierungsgebühren für Geschäftsreisen. '.repeat(40);
const prompt = (id, query) => call('buildContext', id, { budget: 8000, query });
const work = {
  'an append': () => call('appendMessages', 'new', { messages: [text.question()] }),
  'an append in German': () =>
    call('appendMessages', 'new', { messages: [{ role: 'user', content: german }] }),
  'a context': () => prompt('long'),
  'a context with 100 conversations': () => prompt('ana-0'),
  'a query': () => prompt('long', text.question().content),
  'a query at 1,000 turns': () => prompt('short', text.question().content),
  'a page of the past': () => call('listTurns', 'short', { atRevision: 2000, limit: 20 }),
  'a repair': () => call('repairSummary', 'long', repair),
  'a redaction': () => call('redact', 'redacted', { turns: [++redactedTurn], reason: 'Benchmark.' }),
};

async function cpuPerCall(run, missing) {
  off = missing;
  await run();
  const [start, end] = [process.cpuUsage(), performance.now() + roundMs];
  let calls = 0;
  for (; calls < 3 || performance.now() < end; calls++) await run();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / calls;
}

// A redaction replaces some caches, so it goes last. The first row switches nothing off, and shows the noise.
for (const [name, kind] of [
  ['none', 'a context'],
  ['Conversations', 'a context'],
  ['ContentCache', 'a context'],
  ['IndexCache', 'a query'],
  ['RememberedUsers', 'a context with 100 conversations'],
  ['KnownIds', 'an append'],
  ['ReceiptRecorder', 'a context'],
  ['PastStates', 'a page of the past'],
  ['texts', 'a context'],
  ['blocks', 'a context'],
  ['earlierTurns', 'a context'],
  ['plannedCovers', 'a context'],
  ['summaryNotes', 'a context'],
  ['covers', 'a query'],
  ['recalledMessages', 'a query at 1,000 turns'],
  ['mergeCache', 'an append in German'],
  ['constraintTokens', 'a repair'],
  ['QuoteIndexes', 'a redaction'],
]) {
  if (process.argv[2] && process.argv[2] !== name) continue;
  const ratios = [];
  for (let round = 0; round < rounds; round++)
    ratios.push((await cpuPerCall(work[kind], name)) / (await cpuPerCall(work[kind], undefined)));
  console.log(`${name}: ${kind} costs ${median(ratios).toPrecision(3)} times as much without it`);
}
await opened.close();
await store.close();
rmSync(folder, { recursive: true });
