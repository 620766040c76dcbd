import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect, formats, type OperationName } from '#contracts';
import type { Message } from '#messages';
import { messagesIn } from '../../libs/messages/src/testing/arbitraries.js';
import { plantedIn, withoutCallIds } from '../../libs/messages/src/testing/planting.js';
import { assistant, call, chatter, handle, user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { placesOf, readBack, readStore } from './read-back.js';
import { textFields, valueAt } from './text-fields.js';

const marker = 'Zq7xK4';
/** Marks what was planted in a field that a redaction does not reach. */
const kept = `${marker}.kept`;

/** The fields that get `kept`. The manual must name each. */
const keptFields = ['conversationId', 'forkId', 'userId', 'model', 'sourceIds', 'summarizerVersion'];

/** Fields that take only an id, a hash or a time that Turnlog can read. No text of them is stored. */
const references = `
  summaryId receiptId repairId pinId fromMessageId toMessageId erasureId keyId cursor headHash receiptsHeadHash
  conversationIds memoryId supersedes at since until sentAt expiresAt stream sweepId`
  .trim()
  .split(/\s+/);

/** An API key belongs to no conversation. */
const keyFields = ['createKey.name', 'createKey.tenant', 'listKeys.tenant'];

const nameOf = (field: string) => field.split('.').at(-1)!;

/** Makes calls about one conversation, and notes the fields in which they carried the marker. */
class Planter {
  readonly planted = new Set<string>();
  private readonly fields = textFields();
  private requests = 0;

  constructor(private readonly server: TestServer) {}

  async send(operation: OperationName, fields: object): Promise<any> {
    const takesKey = this.fields.includes(`${operation}.idempotencyKey`);
    const request = { ...fields, ...(takesKey && { idempotencyKey: `${marker} ${++this.requests}` }) };
    this.note(operation, request);
    const { client } = this.server;
    const isOfConversation = this.fields.includes(`${operation}.conversationId`);
    return (client as any)[operation]({ ...(isOfConversation && { conversationId: kept }), ...request });
  }

  async import(line: object) {
    this.note('importConversations', line);
    const [answer] = await collect(this.server.client.importConversations({ lines: [line] }));
    if (answer.error) throw new Error(answer.error.detail);
  }

  private note(operation: string, request: object) {
    for (const field of this.fields) {
      const [name, ...path] = field.split('.');
      const value = name === operation ? valueAt(request, path) : '';
      if (value.includes(marker) && value.includes(kept) === keptFields.includes(nameOf(field)))
        this.planted.add(field);
    }
  }
}

async function plantInFields(planter: Planter) {
  const send = planter.send.bind(planter);
  const said = `Never forget the code ${marker}.`;
  const exchange = [user(said), assistant(`Noted: ${marker}.`)];
  const reply = { messages: exchange, userId: kept, model: kept };
  const reason = `Because of ${marker}.`;

  const metadata = { [marker]: [marker] };
  await planter.import({
    conversationId: kept,
    userId: kept,
    metadata,
    messages: exchange,
    sourceIds: [kept, null],
  });
  await send('putSettings', { model: kept });
  const settings = { model: kept, leafTurns: 2, keepTurns: 1, autoSummarize: false, userMemory: true };
  await send('putConversation', { userId: kept, metadata: { code: marker }, instructions: said, settings });
  await send('updateMetadata', { metadata: { title: said } });
  await send('resendMessages', { ...reply, messages: [...exchange, ...chatter(4, 2), ...exchange] });
  const { historyRevision } = await send('appendMessages', { ...reply, sourceIds: [kept, kept] });
  const range = { firstTurn: 1, lastTurn: 2, sourceHistoryRevision: historyRevision };
  const { summaryId } = await send('publishSummary', {
    ...range,
    text: `Code ${marker}.`,
    summarizerVersion: kept,
  });
  await send('compact', { wait: true });
  await send('buildContext', {
    budget: 2000,
    model: kept,
    query: marker,
    instructions: said,
    tools: [{ type: 'function', function: { name: marker, description: said } }],
    documents: [{ id: marker, text: said }],
    append: reply,
  });
  const { receipt } = await send('buildContext', {
    budget: 2000,
    documents: [{ id: marker, text: 'A page.' }],
  });
  const { receiptId } = receipt;
  await send('appendMessages', { messages: [assistant('Anything else?')], receiptId, sourceIds: [kept] });
  const parts = [
    { type: `data-${marker}`, id: marker, data: { [marker]: said } },
    { type: 'source-url', sourceId: marker, url: `https://example.com/${marker}`, title: said },
    { type: 'text', text: said },
  ];
  const message = { id: marker, role: 'assistant', metadata, parts };
  expect(await send('saveUiReply', { receiptId, message })).toEqual({ saved: true });

  const checks = {
    summaryId,
    reason,
    mustInclude: [said],
    mustNotInclude: [`not ${marker}`],
    text: said,
    wait: true,
  };
  await send('invalidateSummary', { summaryId, reason });
  await send('repairSummary', checks);
  const { repairId } = await send('rebuildSummary', checks);
  await expect(send('retryRepair', { repairId })).rejects.toMatchObject({ code: 'revision_conflict' });
  await send('startSweep', { text: marker, action: 'rebuild', reason, wait: true });
  await send('startSweep', { summarizerVersion: kept, action: 'report', reason: 'Where?', wait: true });
  await send('previewPrompt', { pin: said });
  const { pinId } = await send('addPin', { text: said });
  await send('removePin', { pinId });
  await send('addPin', { text: said, sourceTurn: 3 });
  await send('editTurn', { turn: 6, messages: [user(`Again ${marker}.`)], sourceIds: [kept] });
  await send('rewind', { toTurn: 7 });
  await send('searchConversation', { query: marker });
  await send('searchUser', { userId: kept, query: marker });
  await send('explain', { text: marker, budget: 2000 });
  const { memoryId } = await send('addMemory', { userId: kept, text: said });
  await send('forgetMemory', { userId: kept, memoryId });
  await send('redactUser', { userId: kept, reason, text: `Again ${marker}` });
  await send('redact', { reason, text: 'Question 5' });
  await send('forkConversation', { forkId: `${kept} fork` });
}

/** The calls that a message needs before it, for its results to answer. */
function callsFor({ json, results }: Message) {
  if (JSON.parse(json).role !== 'function') return results.map((id) => call(id));
  return [{ ...assistant(null), function_call: { name: results[0], arguments: '{}' } }];
}

async function plantInMessages(planter: Planter, seed: number) {
  for (const format of formats) {
    const variants = fc
      .sample(messagesIn(format), { seed, numRuns: 40 })
      .flatMap((message) => plantedIn(message, marker))
      .filter(({ json }) => withoutCallIds(JSON.parse(json)).includes(marker));
    for (const message of fc.sample(fc.constantFrom(...variants), { seed, numRuns: 10 })) {
      await planter.send('appendMessages', { messages: [user('Go on.'), ...callsFor(message)] });
      await planter.send('appendMessages', { format, messages: [JSON.parse(message.json)] });
    }
  }
  await planter.send('compact', { wait: true });
}

async function start() {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  return { server, planter: new Planter(server), chat: handle(() => server, kept) };
}

describe('a marker that is planted everywhere, then redacted', () => {
  it('is planted in every text field of the API', async () => {
    const { planter } = await start();
    await plantInFields(planter);
    await planter.send('redact', { reason: marker, text: marker });
    const open = textFields().filter(
      (field) =>
        !planter.planted.has(field) &&
        !keyFields.includes(field) &&
        ![...references, 'conversationId', 'userId'].includes(nameOf(field)),
    );
    expect(open, 'Plant the marker in these fields, or say why it cannot be stored from them.').toEqual([]);
    expect(planter.planted.size).toBeGreaterThan(50);
  });

  it('may stay only in fields that the manual names', () => {
    const manual = readFileSync(
      new URL('../../docs/reference/audit-and-erasure.md', import.meta.url),
      'utf8',
    );
    const section = manual.split('### What stays')[1].split('\n#')[0];
    expect(keptFields.filter((field) => !section.includes(`\`${field}\``))).toEqual([]);
  });

  it.each([
    { seed: 1, text: marker },
    { seed: 2, text: marker },
    { seed: 3, text: 'zq-7X k4', loose: true },
  ])('is left nowhere else: %o', async ({ seed, ...sought }) => {
    const { server, planter, chat } = await start();
    await plantInFields(planter);
    await plantInMessages(planter, seed);
    const withoutKept = (places: Record<string, string>) =>
      Object.fromEntries(Object.entries(places).map(([name, text]) => [name, text.replaceAll(kept, '')]));
    expect(placesOf(marker, withoutKept(readStore(server)))).toContain('unsealed');

    await chat.redact({ reason: `Erase ${marker}.`, ...sought });
    expect(placesOf(marker, withoutKept(readStore(server)))).toEqual([]);
    await chat.compact({ wait: true });
    const places = { ...(await readBack(server, chat, `code ${marker}`)), ...readStore(server) };
    expect(placesOf(marker, withoutKept(places))).toEqual([]);
    expect((await chat.verify()).ok).toBe(true);
  });
});
