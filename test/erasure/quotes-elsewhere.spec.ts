import { describe, expect, it, onTestFinished } from 'vitest';
import { AgentTools } from '#client';
import { assistant, call, result, storedMessages, summarized, user } from '../e2e/fixtures.js';
import { postgresSession } from '../store/fixtures.js';
import { TestServer } from '../support/server.js';
import { postgresKinds, sqlite, type StoreKind } from '../support/stores.js';
import { placesOf, readStore } from './read-back.js';

const userId = 'ann';
const secret = 'Zq7xK4';
const telling = [user(`Never forget that the gate code is ${secret}.`), assistant('Noted.')];
const redaction = { reason: 'The user asked.', turns: [1] };

/** One user's conversations `a`, `b` and `c`. */
async function start(store: StoreKind = sqlite) {
  const server = await TestServer.start({ store });
  onTestFinished(() => server.close());
  for (const conversationId of ['a', 'b', 'c'])
    await server.client.putConversation({ conversationId, userId });
  const tools = new AgentTools(server.client, { userId });
  let calls = 0;
  /** Runs a tool that finds the secret, and appends its result as a turn of its own. */
  async function use(conversationId: string, name: string, input: object) {
    const { text } = await tools.run(name, input);
    expect(text).toContain(secret);
    const id = `call_${++calls}`;
    const messages = [user('Look it up.'), call(id), result(id, text)];
    await server.client.appendMessages({ conversationId, messages });
  }
  /** Reads a later page of the result in a turn, which lacks the id that the quote in it began with. */
  async function useLaterPage(conversationId: string, source: { conversationId: string; turn: number }) {
    const { text } = JSON.parse((await tools.run('memory_read', source)).text).messages.at(-1);
    await use(conversationId, 'memory_read', {
      ...source,
      cursor: `${source.turn}.2.${text.indexOf(secret)}`,
    });
  }
  const leftIn = () => placesOf(secret, readStore(server));
  return { server, told: server.client.conversation('a'), tools, use, useLaterPage, leftIn };
}

describe("a redacted turn leaves the user's other conversations", () => {
  it('where they quote a summary over it', async () => {
    const { told, use, leftIn } = await start();
    await summarized(told, 9, telling);
    await use('b', 'memory_expand_summary', { conversationId: 'a' });
    await told.redact(redaction);
    expect(leftIn()).toEqual([]);
  });

  it('where a redacted number also occurred in the id of the quote', async () => {
    const { server, told, use, leftIn } = await start();
    const { messageIds } = await told.appendMessages({ messages: telling });
    await use('b', 'memory_read', { conversationId: 'a', turn: 1 });
    const digits = messageIds[0]!.slice(6, 12);
    const asked = server.client.conversation('b');
    await asked.appendMessages({ messages: [user(`${messageIds[0]} is not my PIN, ${digits} is.`)] });
    await asked.redact({ reason: 'A PIN.', text: digits });
    expect((await storedMessages(asked)).at(-1)).toEqual(
      user(`${messageIds[0]} is not my PIN, [redacted] is.`),
    );
    await told.redact(redaction);
    expect(leftIn()).toEqual([]);
  });

  it('where they quote its pin, and other pins stay', async () => {
    const { server, told, tools, use, leftIn } = await start();
    await told.appendMessages({ messages: [...telling, user('The dog is Rex.')] });
    await tools.run('memory_pin', { conversationId: 'a', text: `The code is ${secret}.`, turn: 1 });
    await tools.run('memory_pin', { conversationId: 'a', text: 'The dog is Rex.', turn: 2 });
    await use('b', 'memory_list_pins', { conversationId: 'a' });
    await told.redact(redaction);
    expect(leftIn()).toEqual([]);
    expect(JSON.stringify(await storedMessages(server.client.conversation('b')))).toContain('Rex');
  });

  it('along a chain of quotes that goes back and forth, and through its own conversation', async () => {
    const { told, use, useLaterPage, leftIn } = await start();
    await told.appendMessages({ messages: telling });
    await use('b', 'memory_read', { conversationId: 'a', turn: 1 });
    await useLaterPage('c', { conversationId: 'b', turn: 1 });
    await useLaterPage('a', { conversationId: 'c', turn: 1 });
    await useLaterPage('b', { conversationId: 'a', turn: 2 });
    const answer = await told.redact(redaction);
    expect(leftIn()).toEqual([]);
    const { historyRevision } = await told.getConversation();
    expect(answer).toMatchObject({ erased: { messages: 6 }, redactedTurns: [1, 2], historyRevision });
    expect(await told.redact(redaction)).toMatchObject({ erased: { messages: 0 }, historyRevision });
  });

  it('where they quote a summary over a result that quoted it', async () => {
    const { server, told, use, leftIn } = await start();
    await told.appendMessages({ messages: telling });
    await use('b', 'memory_read', { conversationId: 'a', turn: 1 });
    const asked = server.client.conversation('b');
    const { historyRevision } = await asked.appendMessages({
      messages: [assistant('Done.'), user('Thanks.')],
    });
    const range = { firstTurn: 1, lastTurn: 1, sourceHistoryRevision: historyRevision };
    await asked.publishSummary({ ...range, text: `It is ${secret}.`, summarizerVersion: 'app' });
    await use('c', 'memory_expand_summary', { conversationId: 'b' });
    await told.redact(redaction);
    expect(leftIn()).toEqual([]);
  });
});

describe.each(postgresKinds())('a long transaction in $name', (kind) => {
  async function holdUpProjections({ store }: TestServer) {
    const session = await postgresSession(store.options.database);
    await session.query('begin; select pg_current_xact_id()');
    return session;
  }

  it('does not hold up redactions in a conversation without a user', async () => {
    const { server } = await start(kind);
    const chat = server.client.conversation('alone');
    await chat.appendMessages({ messages: [...telling, ...telling] });
    await holdUpProjections(server);
    for (const [turn, messages] of [
      [1, 2],
      [2, 2],
      [2, 0],
    ])
      expect(await chat.redact({ ...redaction, turns: [turn] })).toMatchObject({ erased: { messages } });
  });

  it('makes a redaction say what it has erased, and a retry erases the rest', async () => {
    const { server, told, use, useLaterPage } = await start(kind);
    await told.appendMessages({ messages: telling });
    await use('b', 'memory_read', { conversationId: 'a', turn: 1 });
    await useLaterPage('c', { conversationId: 'b', turn: 1 });
    const session = await holdUpProjections(server);
    await expect(told.redact(redaction)).rejects.toMatchObject({
      code: 'store_unavailable',
      message: expect.stringMatching(/turns are erased.*other conversations.*Repeat/),
    });
    expect((await told.listTurns()).turns).toMatchObject([{ erased: true }]);

    await session.query('commit');
    expect(await told.redact(redaction)).toMatchObject({ erased: { messages: 2 } });
    expect(JSON.stringify(await server.client.exportUser({ userId }))).not.toContain(secret);
  });
});
