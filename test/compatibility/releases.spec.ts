import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect, defaultSettings } from '#contracts';
import { TestServer } from '../support/server.js';
import { sqlite } from '../support/stores.js';

const releases = readdirSync(import.meta.dirname).filter((name) => /^v\d+$/.test(name));
const conversationId = 'ana@example.com';
const chatPath = `/v1/conversations/${encodeURIComponent(conversationId)}`;

/** No fixture sets `proseTokens`, so its answers hold their release's default, which is not stored data. */
const withTodaysDefault = (name: string, value: unknown) =>
  name === 'proseTokens' ? defaultSettings.proseTokens : value;

describe.each(releases)('what release %s stored', (release) => {
  const fileOf = (name: string) => join(import.meta.dirname, release, name);
  const { key, answers } = JSON.parse(readFileSync(fileOf('answers.json'), 'utf8'), withTodaysDefault);

  async function serve({ withDatabase }: { withDatabase: boolean }) {
    const store = await sqlite.create();
    onTestFinished(() => store.cleanUp());
    if (withDatabase) copyFileSync(fileOf('turnlog.db'), store.options.database);
    const server = await TestServer.start({ store });
    onTestFinished(() => server.close());
    return server;
  }

  it('gives every answer that it gave then', async () => {
    const server = await serve({ withDatabase: true });
    for (const [path, answer] of Object.entries<object>(answers)) {
      expect({ path, answer: (await server.request('GET', path, { key })).body }).toMatchObject({ answer });
    }
    expect((await server.request('GET', '/v1/conversations/gone', { key })).status).toBe(404);
  });

  it('can be searched, prompted from and written to', async () => {
    const server = await serve({ withDatabase: true });
    const chat = server.clientWith(key).conversation(conversationId);
    expect((await chat.searchConversation({ query: 'lighthouse' })).hits[0]).toMatchObject({ turn: 5 });
    const append = { messages: [{ role: 'user', content: 'And now?' }] };
    const prompt = await chat.buildContext({ budget: 1000, append });
    expect(JSON.stringify(prompt.messages)).toMatch(/The owner is Ana.*Production needs approval.*And now/);
    const { headHash } = answers[`${chatPath}/verify`];
    expect(await chat.verify({ headHash })).toMatchObject({ ok: true });
  });

  it('previews from its last recorded prompt, and says what that did not record', async () => {
    const chat = (await serve({ withDatabase: true })).clientWith(key).conversation(conversationId);
    const [{ receiptId, budget }] = (await chat.listReceipts({ newestFirst: true, limit: 1 })).receipts;
    const { basis } = await chat.previewPrompt();
    expect(basis).toMatchObject({ receiptId, budget });
    expect(basis.notReproduced.includes('options')).toBe(Number(release.slice(1)) < 6);
  });

  it('is listed by last message', async () => {
    const client = (await serve({ withDatabase: true })).clientWith(key);
    await client.appendMessages({ conversationId: 'new', messages: [{ role: 'user', content: 'Hello.' }] });
    const byTime = (await client.listConversations()).conversations.toSorted(
      (a, b) => Date.parse(b.lastMessageAt ?? '1970') - Date.parse(a.lastMessageAt ?? '1970'),
    );
    const listed = await collect(client.all('listConversations', { orderBy: 'last_message', limit: 1 }));
    expect(listed.map((chat) => chat.conversationId)).toEqual(byTime.map((chat) => chat.conversationId));
    expect(listed.length).toBeGreaterThan(1);
  });

  it('is found by a sweep, and its repairs and erasures are in the feed', async () => {
    const client = (await serve({ withDatabase: true })).clientWith(key);
    const { summaries } = await client.listSummaries({ conversationId, status: 'valid' });
    const { summarizerVersion } = summaries[0]!;
    const { sweepId } = await client.startSweep({
      summarizerVersion,
      action: 'invalidate',
      reason: 'Old.',
      wait: true,
    });
    const { findings } = await client.listFindings({ sweepId });
    expect(findings.find((finding) => finding.conversationId === conversationId)).toMatchObject({
      summaries: summaries.map(({ summaryId }) => ({ summaryId, status: 'invalid' })),
      affectedPrompts: expect.toSatisfy((count) => count > 0),
    });
    const types = (await client.listTenantEvents()).events.map(({ type }) => type);
    expect(types).toEqual(expect.arrayContaining(['RepairEnded', 'ContentErased', 'ConversationDeleted']));
  });

  it('imports from its archive, whole', async () => {
    const server = await serve({ withDatabase: false });
    const imported = await server.request('POST', `${chatPath}/import`, {
      body: readFileSync(fileOf('archive.jsonl')),
      headers: { 'content-type': 'application/x-ndjson' },
    });
    expect(imported.body).toMatchObject({ ok: true });
    for (const path of Object.keys(answers).filter((own) => own.startsWith(`${chatPath}/`))) {
      const answer = (await server.request('GET', path)).body;
      expect({ path, answer }).toMatchObject({ answer: answers[path] });
    }
  });
});
