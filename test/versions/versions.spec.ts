import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { renderers, rendererVersion } from '#context';
import { scopes } from '#contracts';
import { defaultTenant, verifyArchive } from '#memory';
import type { NewEvent, Store } from '#store';
import { emptyTip, hashOf } from '../../libs/memory/src/core/log/chain.js';
import { nonceBytes, seal, unseal } from '../../libs/memory/src/core/log/seal.js';
import { eventVersion, upcasters } from '../../libs/memory/src/core/log/upcasting.js';
import { migrate } from '../../libs/store/src/sql/migrate.js';
import { migrations } from '../../libs/store/src/sql/schema.js';
import { assistant, user } from '../e2e/fixtures.js';
import { startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';

type Rewrite = (event: { type: string; header: any; content?: string }) => void;

/** Makes the store keep what another release would have written, sealed and chained as that release would. */
function storeAs({ log }: Store, rewrite: Rewrite) {
  const append = log.append.bind(log);
  return vi.spyOn(log, 'append').mockImplementation(async (stream, expected, events) => {
    let { hash } = (await log.readLast(stream)) ?? emptyTip;
    const rewritten = events.map(({ revision, type, key, ...event }): NewEvent => {
      const content = key && unseal(event.sealed!, [key])!.plain.toString();
      const other = { type, header: JSON.parse(event.header.toString()), content };
      rewrite(other);
      const header = Buffer.from(JSON.stringify(other.header));
      const sealed = key && seal(Buffer.from(other.content!), key, event.sealed!.subarray(0, nonceBytes));
      hash = hashOf(hash, { revision, type, header, sealed });
      return { revision, type, header, sealed, key, hash };
    });
    return append(stream, expected, rewritten);
  });
}

async function writtenBy(rewrite: Rewrite) {
  const store = await freshStore(sqlite);
  const writer = await startInstance(store, { workers: 0 });
  const writes = storeAs(store, rewrite);
  const chat = writer.chat('chat');
  await chat.append([user('Deploy to staging.'), assistant('Done.'), user('And now?')], { userId: 'ana' });
  await chat.call('addPin', { text: 'Production needs approval.' });
  const prompt = await chat.call('buildContext', { budget: 500, instructions: 'Be brief.' });
  const [turns, pins] = [await chat.call('listTurns'), await chat.call('listPins')];
  await writer.stop();
  writes.mockRestore();
  const reader = await startInstance(store, { workers: 0 });
  return { store, prompt, turns, pins, reader, chat: reader.chat('chat') };
}

type Instance = Awaited<ReturnType<typeof startInstance>>;
const caller = { tenant: defaultTenant, actor: 'test', scopes };

async function archiveOf({ memory }: Instance) {
  const lines: string[] = [];
  for await (const line of await memory.execute('exportConversation', { conversationId: 'chat' }, { caller }))
    lines.push(line.text);
  return lines;
}

async function* streamOf(lines: string[]) {
  yield* lines;
}

describe('what a made-up version 0 stored', () => {
  const bareText = (field: string) => ({ content: (older: string) => JSON.stringify({ [field]: older }) });

  /** It called a message's role its `speaker`, and sealed pins, user ids and instructions as bare text. */
  const version0: Rewrite = (event) => {
    const { type, header, content = 'null' } = event;
    header.v = 0;
    if (type === 'MessageAppended')
      header.data = { ...header.data, speaker: header.data.role, role: undefined };
    if (type === 'PinAdded') event.content = JSON.parse(content).text;
    if (type === 'UserAssigned') event.content = JSON.parse(content).userId;
    if (type === 'InputRecorded') event.content = JSON.parse(content);
    if (type === 'PromptRecorded') header.data.selection.renderer = 0;
  };

  function addUpcasters() {
    upcasters.set(0, {
      MessageAppended: { data: ({ speaker, ...data }) => ({ ...data, role: speaker }) },
      PinAdded: bareText('text'),
      UserAssigned: bareText('userId'),
      InputRecorded: { content: (older) => JSON.stringify(older) },
    });
    onTestFinished(() => void upcasters.delete(0));
  }

  /** Its renderer shouted one word, so a prompt shows which renderer made it. */
  async function olderChat() {
    const current = renderers[rendererVersion]!;
    renderers[0] = (...args) => {
      const rendered = current(...args);
      return { ...rendered, messages: rendered.messages.map((json) => json.replace('staging', 'STAGING')) };
    };
    onTestFinished(() => void Reflect.deleteProperty(renderers, 0));
    renderers[rendererVersion] = renderers[0];
    return writtenBy(version0).finally(() => (renderers[rendererVersion] = current));
  }

  it('is read as it was written, through the upcasters', async () => {
    const { chat, reader, turns, pins } = await olderChat();
    await expect(chat.call('listTurns')).rejects.toThrow('Event 1 of this conversation is damaged');
    addUpcasters();
    expect(await chat.call('listTurns')).toEqual(turns);
    expect(await chat.call('listPins')).toEqual(pins);
    expect((await reader.call('listConversations', { userId: 'ana' })).conversations).toHaveLength(1);
    expect(await chat.call('verify')).toMatchObject({ ok: true });
  });

  it('replays exactly by its own renderer, while new prompts use the current one', async () => {
    const { chat, prompt } = await olderChat();
    addUpcasters();
    const replayed = await chat.call('getReceipt', { receiptId: prompt.receipt.receiptId });
    expect(replayed).toMatchObject({ exact: true, messages: prompt.messages });
    expect(JSON.stringify(replayed.messages)).toMatch(/Be brief.*needs approval.*Deploy to STAGING/);

    const next = await chat.call('buildContext', { budget: 500, append: { messages: [user('Well?')] } });
    expect(JSON.stringify(next.messages)).toMatch(/needs approval.*Deploy to staging.*Well\?/);
    expect(await chat.call('getReceipt', { receiptId: next.receipt.receiptId })).toMatchObject({
      exact: true,
    });
  });

  it('can be redacted, and its masked copy is not upcast a second time', async () => {
    const { chat } = await olderChat();
    addUpcasters();
    await chat.call('redact', { text: 'approval', reason: 'The user asked.' });
    expect((await chat.call('listPins')).pins).toMatchObject([{ text: 'Production needs [redacted].' }]);
  });

  it('keeps its bytes in an archive, and is upcast where that is imported', async () => {
    const { reader, turns } = await olderChat();
    addUpcasters();
    const lines = await archiveOf(reader);
    expect(lines.join()).toContain('speaker');
    const other = await startInstance(await freshStore(sqlite), { workers: 0 });
    await other.memory.execute(
      'importArchive',
      { conversationId: 'chat' },
      { caller, lines: streamOf(lines) },
    );
    expect(await other.chat('chat').call('listTurns')).toEqual(turns);
  });
});

describe('what a newer release stored', () => {
  const upgrade = (format: string) => new RegExp(`newer release.*${format} 99.*upgrade Turnlog`, 'i');
  const newerPin: Rewrite = ({ type, header }) => {
    if (type === 'PinAdded') header.v = 99;
  };

  it('is refused as newer, not as damaged, by a read and by verify', async () => {
    const { chat } = await writtenBy(newerPin);
    await expect(chat.call('listTurns')).rejects.toThrow(upgrade('event version'));
    expect((await chat.call('verify')).firstBadEvent.problem).toMatch(upgrade('event version'));
  });

  it('is refused though a snapshot lies past it', async () => {
    const store = await freshStore(sqlite);
    const writer = await startInstance(store, { workers: 0, eventsBetweenSnapshots: 1 });
    storeAs(store, newerPin);
    await writer.chat('chat').call('addPin', { text: 'Production needs approval.' });
    await writer.chat('chat').call('compact', { wait: true });
    expect(await store.snapshots.revision((await store.directory.find(defaultTenant, 'chat'))!.events)).toBe(
      2,
    );
    const chat = (await startInstance(store, { workers: 0 })).chat('chat');
    await expect(chat.append([user('Hello.')])).rejects.toThrow(upgrade('event version'));
  });

  it('stops the projections of a running instance, so that the newer release finds its event unprojected', async () => {
    const { store, reader } = await writtenBy(newerPin);
    await migrate(store.transfer.database, [...migrations, () => []]);
    await expect(reader.call('listConversations', { userId: 'bo' })).rejects.toThrow(
      /newer release.*Upgrade/,
    );
    expect(await store.projections.checkpoint()).toBeUndefined();
  });

  it('does not stop them for a damaged version, in a store that no newer release has opened', async () => {
    const { store, reader } = await writtenBy(newerPin);
    expect(await reader.call('listConversations', { userId: 'bo' })).toEqual({ conversations: [] });
    expect(await store.projections.checkpoint()).toBeDefined();
  });

  it('lists a prompt whose renderer is newer, and refuses only to replay it', async () => {
    const { chat, prompt } = await writtenBy(({ type, header }) => {
      if (type === 'PromptRecorded') header.data.selection.renderer = 99;
    });
    expect((await chat.call('listReceipts')).receipts).toEqual([prompt.receipt]);
    const { receiptId } = prompt.receipt;
    await expect(chat.call('getReceipt', { receiptId })).rejects.toThrow(upgrade('renderer'));
  });

  it('is refused as an archive', async () => {
    const [opening, ...lines] = await archiveOf((await writtenBy(() => {})).reader);
    const newer = JSON.stringify({ ...JSON.parse(opening!), version: 99 });
    await expect(verifyArchive(streamOf([newer, ...lines]))).rejects.toThrow(upgrade('archive version'));
  });
});

/** A release refuses a store with more migrations than it knows. So each rise of a version needs a new row here. */
const formatsBySchema = [
  { schema: 1, events: 1, renderer: 1 },
  { schema: 2, events: 1, renderer: 1 },
  { schema: 3, events: 2, renderer: 2 },
  { schema: 4, events: 3, renderer: 3 },
  { schema: 5, events: 4, renderer: 4 },
  { schema: 6, events: 5, renderer: 4 },
];

it('raises the SQL schema with the events or the renderer, so that an older release refuses the store', () => {
  expect(formatsBySchema.map(({ schema }) => schema)).toEqual(migrations.map((_, index) => index + 1));
  expect(formatsBySchema.at(-1)).toMatchObject({ events: eventVersion, renderer: rendererVersion });
  for (let version = 1; version < eventVersion; version++) expect(upcasters.has(version)).toBe(true);
  for (const { renderer } of formatsBySchema) expect(renderers).toHaveProperty(String(renderer));
});
