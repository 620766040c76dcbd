import { expect, it, vi } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import { assistant, onEveryStore, onOneStore, user } from '../e2e/fixtures.js';
import { formats, proxySuite } from '../proxy/fixtures.js';
import { placesOf, readBack, readStore } from './read-back.js';

const reason = 'The user asked.';
const toolsFor = (description: string) => [{ type: 'function', function: { name: 'look_up', description } }];

/** One more turn, whose prompt comes with these inputs. */
async function ask(
  chat: ConversationHandle,
  { documents, tools, instructions }: Record<string, string | undefined>,
) {
  const { receipt } = await chat.buildContext({
    budget: 1000,
    strategy: 'window',
    keepTurns: 1,
    append: { messages: [user('And then?')] },
    instructions,
    tools: tools === undefined ? undefined : toolsFor(tools),
    documents: documents === undefined ? undefined : [{ id: 'page', text: documents }],
  });
  await chat.appendMessages({ messages: [assistant('Then this.')] });
  return receipt.receiptId!;
}

/** Each input's text is a word such as `doc-1`. */
async function archivedInputs(chat: ConversationHandle) {
  return JSON.stringify(await collect(chat.exportConversation())).match(/\b(?:doc|tool|rule)-\d\b/g) ?? [];
}

const proxied = proxySuite();

it.each(formats)(
  'redacts the system prompt of a conversation that was proxied to %s, as turn 0',
  async (format) => {
    const app = proxied.app(format);
    const history: object[] = [user('Hello.')];
    history.push(await app.ask(history, { system: 'The patient is Ann Zq7x.' }), user('And now?'));
    await app.ask(history, { system: 'The patient is Ann Zq7x, aged 41.' });

    const { erased } = await app.chat.redact({ reason, turns: [0] });
    const { server } = proxied;
    expect(
      placesOf('Zq7x', { ...(await readBack(server, app.chat, 'patient')), ...readStore(server) }),
    ).toEqual([]);
    expect(erased).toMatchObject({ instructions: 3, messages: 0 });
    expect((await app.chat.verify()).ok).toBe(true);
  },
);

onEveryStore('the inputs of recorded prompts', (suite) => {
  it('go with a redacted turn, except instructions and tools that another turn shares', async () => {
    const chat = suite.chat();
    const first = await ask(chat, { instructions: 'rule-1', tools: 'tool-1', documents: 'doc-1' });
    await ask(chat, { instructions: 'rule-2', tools: 'tool-1', documents: 'doc-2' });
    await ask(chat, { instructions: 'rule-3', documents: 'doc-2' });
    await chat.redact({ reason, turns: [2] });
    expect(await archivedInputs(chat)).toEqual(['rule-1', 'tool-1', 'doc-1', 'rule-3']);
    expect((await chat.getReceipt({ receiptId: first })).exact).toBe(true);
    await chat.redact({ reason, turns: [1] });
    expect(await archivedInputs(chat)).toEqual(['rule-3']);
  });

  it('expire with the last turn that they served', async () => {
    const chat = suite.chat();
    await ask(chat, { instructions: 'rule-1', tools: 'tool-1', documents: 'doc-1' });
    await ask(chat, { instructions: 'rule-2', tools: 'tool-1', documents: 'doc-2' });
    await ask(chat, { tools: 'tool-1' });
    const fourth = await ask(chat, { tools: 'tool-1', documents: 'doc-2' });
    await ask(chat, { tools: 'tool-2' });
    const keep = async (maxTurns: number) => {
      await chat.putConversation({ settings: { retention: { maxTurns, keepSummaries: true } } });
      await chat.compact({ wait: true });
    };
    await keep(3);
    expect(await archivedInputs(chat)).toEqual(['tool-1', 'doc-2', 'tool-2']);
    expect((await chat.getReceipt({ receiptId: fourth })).exact).toBe(true);

    // A conversation is swept at most once a minute.
    await suite.server.restart();
    const now = Date.now.bind(Date);
    vi.spyOn(Date, 'now').mockImplementation(() => now() + 61_000);
    await keep(1);
    expect(await archivedInputs(chat)).toEqual(['tool-2']);
    expect((await chat.verify()).ok).toBe(true);
  });
});

onOneStore('the inputs of recorded prompts', (suite) => {
  it('go with turn 0 where the instructions were never stored, and came with each request', async () => {
    const chat = suite.chat();
    await ask(chat, { tools: 'tool-1' });
    await expect(chat.redact({ reason, turns: [0] })).rejects.toMatchObject({ code: 'not_found' });
    await ask(chat, { instructions: 'rule-1', tools: 'tool-1' });
    await chat.redact({ reason, turns: [0] });
    expect(await archivedInputs(chat)).toEqual(['tool-1']);
  });

  it("are in their user's export, until they are erased", async () => {
    const chat = suite.chat();
    await chat.putConversation({ userId: 'ann' });
    await ask(chat, { instructions: 'rule-1', tools: 'tool-1', documents: 'doc-1' });
    const exported = async () =>
      (await suite.server.client.exportUser({ userId: 'ann' })).conversations[0].promptInputs;
    expect(await exported()).toMatchObject([
      { kind: 'instructions', content: 'rule-1' },
      { kind: 'tools', content: toolsFor('tool-1') },
      { kind: 'documents', content: [{ id: 'page', text: 'doc-1' }] },
    ]);
    await chat.redact({ reason, text: 'doc-1' });
    expect((await exported()).map(({ kind }) => kind)).toEqual(['instructions', 'tools']);
  });
});
