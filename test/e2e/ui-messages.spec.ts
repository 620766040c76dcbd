import fc from 'fast-check';
import { expect, it } from 'vitest';
import { AgentTools, type ConversationHandle } from '#client';
import { collect, formats, hasErrorCode } from '#contracts';
import { messagesIn } from '../../libs/messages/src/testing/arbitraries.js';
import { aiSdks } from '../adapters/ai-sdks.js';
import { TestServer } from '../support/server.js';
import { assistant, call, chatter, onEveryStore, onOneStore, result, user } from './fixtures.js';

const format = 'ai-sdk';
const reason = 'The user asked.';
const text = (value: string) => ({ type: 'text', text: value });
const question = { id: 'q', role: 'user', metadata: { from: 'phone' }, parts: [text('Where is it?')] };

function replyWith(output: unknown, data: unknown = 'Zora') {
  const tool = { type: 'tool-look_up', toolCallId: 'a', state: 'output-available', input: {}, output };
  const source = { type: 'source-url', sourceId: 's1', url: 'https://example.com/' };
  return {
    id: 'r',
    role: 'assistant',
    parts: [tool, { type: 'step-start' }, text('Here.'), source, { type: 'data-note', data }],
  };
}

/** One turn as a model wrote it, and then as a UI saved it. */
async function saveTurn(chat: ConversationHandle, output = 'Shelf 4') {
  await chat.appendMessages({
    messages: [user('Where is it?'), call('a'), result('a', output), assistant('Here.')],
  });
  const messages = [question, replyWith(output)];
  await chat.resendMessages({ format, messages });
  return messages;
}

const load = async (chat: ConversationHandle, request = {}): Promise<any[]> =>
  (await collect(chat.all('listUiMessages', request))).map(({ message }) => message);
const logOf = async (chat: ConversationHandle) => JSON.stringify(await collect(chat.all('listEvents')));

async function expectValid(messages: unknown[]) {
  for (const { ai } of aiSdks) await ai.validateUIMessages({ messages });
}

onEveryStore('UI copies', (suite) => {
  it('are masked in forks too, and stay masked when an old tab saves them again', async () => {
    const chat = suite.chat();
    const messages = await saveTurn(chat);
    const fork = async (forkId: string) => {
      await chat.forkConversation({ forkId });
      return suite.server.client.conversation(forkId);
    };
    const before = await fork('before');
    await chat.redact({ text: 'Zora', reason });
    for (const own of [chat, before, await fork('after')]) {
      await own.resendMessages({ format, messages });
      expect(await load(own)).toEqual([question, replyWith('Shelf 4', '[redacted]')]);
      expect(await logOf(own)).not.toContain('Zora');
      expect((await own.searchConversation({ query: 'shelf' })).hits).toHaveLength(1);
      expect(await own.verify()).toMatchObject({ ok: true });
    }
  });
});

onOneStore('UI messages', (suite) => {
  it('go with their turn, in every version, when it is redacted or expires', async () => {
    const [redacted, expiring] = [suite.chat(), suite.chat()];
    for (const chat of [redacted, expiring]) {
      await saveTurn(chat);
      await chat.resendMessages({ format, messages: [question, replyWith('Shelf 4', 'Zora again')] });
    }
    await redacted.rewind({ toTurn: 0 });
    await redacted.redact({ turns: [1], reason });
    await expiring.putConversation({ settings: { retention: { maxAgeSeconds: 1, keepSummaries: true } } });
    await expect.poll(() => load(expiring), { timeout: 60_000 }).toEqual([]);
    for (const chat of [redacted, expiring]) expect(await logOf(chat)).not.toMatch(/Zora|phone/);
  });

  it('go with a shared turn, though a fork saved them itself and has since rewritten that turn', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('Is Zora in?'), assistant('Zora is out.')] });
    const { conversationId } = await chat.forkConversation({ forkId: 'rewritten' });
    const fork = suite.server.client.conversation(conversationId);
    await fork.resendMessages({ format, messages: await load(fork) });
    await fork.editTurn({ turn: 1, messages: [user('Where is it?'), assistant('Here.')] });
    const own = [question, { id: 'r', role: 'assistant', parts: [text('Here.')] }];
    await fork.resendMessages({ format, messages: own });

    await chat.redact({ turns: [1], reason });
    expect(await logOf(fork)).not.toContain('Zora');
    expect(await load(fork)).toEqual(own);
  });

  it('lose what a memory tool quoted of an erased turn', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('The gate code is Zq7xK4.'), assistant('Noted.')] });
    const tools = new AgentTools(suite.server.client, { conversationId: chat.conversationId });
    const { text: quote } = await tools.run('memory_search', { query: 'gate code' });
    await chat.appendMessages({
      messages: [user('Where is it?'), call('a'), result('a', quote), assistant('Here.')],
    });
    await chat.resendMessages({
      format,
      messages: [...(await load(chat)).slice(0, 2), question, replyWith(JSON.parse(quote))],
    });
    expect(JSON.stringify((await load(chat)).at(-1))).toMatch(/Zq7xK4.*Zora/);
    await chat.redact({ turns: [1], reason });
    expect(await logOf(chat)).not.toContain('Zq7xK4');
    await expectValid(await load(chat));
  });

  it.each(['source', 'id', 'data', 'Id', 'tool', 'state'])(
    'stay valid when "%s" is redacted',
    async (word) => {
      const chat = suite.chat();
      await saveTurn(chat, word);
      await chat.redact({ text: word, reason });
      await expectValid(await load(chat));
    },
  );

  it('move to another server in an archive', async ({ onTestFinished }) => {
    const [chat, other] = [suite.chat(), await TestServer.start()];
    onTestFinished(() => other.close());
    const messages = await saveTurn(chat);
    const { conversationId } = chat;
    const lines = await collect(suite.server.client.raw('exportConversation', { conversationId }));
    await other.client.importArchive({ conversationId, lines });
    expect(await load(other.client.conversation(conversationId))).toEqual(messages);
  });

  it('record a change of metadata with no change of the history, and a changed output as one edit', async () => {
    const chat = suite.chat();
    await saveTurn(chat);
    const liked = { ...replyWith('Shelf 4'), metadata: { liked: true } };
    expect(await chat.resendMessages({ format, messages: [question, liked] })).toMatchObject({
      historyRevision: 1,
    });
    expect(await load(chat)).toEqual([question, liked]);

    const corrected = [question, replyWith('Shelf 5')];
    expect((await chat.resendMessages({ format, messages: corrected })).messageIds).toHaveLength(1);
    expect(await load(chat)).toEqual(corrected);
    expect(JSON.stringify((await chat.buildContext({ budget: 500 })).messages)).toContain('Shelf 5');
  });

  it("show an operator's edit or rewind under the same id", async () => {
    const chat = suite.chat();
    await saveTurn(chat);
    await chat.editTurn({
      turn: 1,
      messages: [user('Where is it?'), call('a'), result('a', 'Shelf 4'), assistant('There.')],
    });
    const edited = await load(chat);
    expect(edited).toMatchObject([question, { id: 'r' }]);
    expect(edited[1].parts.at(-1)).toEqual(text('There.'));
    expect((await chat.resendMessages({ format, messages: edited })).messageIds).toEqual([]);
    expect(await chat.explain({ text: 'Here.', budget: 500 })).toMatchObject({ sourceTurns: [1] });

    await chat.rewind({ toMessageId: (await chat.listTurns()).turns[0]!.messages[1]!.messageId });
    expect((await load(chat))[1]).toMatchObject({ id: 'r', parts: [{}, { state: 'input-available' }] });
  });

  it('keep apart the turns of a provider that numbers its calls anew', async () => {
    const chat = suite.chat();
    const first = await saveTurn(chat);
    const messages = [...first, { ...question, id: 'q2' }, { ...replyWith('Shelf 9'), id: 'r2' }];
    await chat.resendMessages({ format, messages });
    expect(await load(chat)).toEqual(messages);
    expect(JSON.stringify((await chat.buildContext({ budget: 500 })).messages)).toMatch(/Shelf 4.*Shelf 9/);
  });

  it('page by turns in both directions, and leave out instructions', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [{ role: 'system', content: 'Be brief.' }, ...chatter(5)] });
    const all = await load(chat);
    expect(all).toHaveLength(10);
    expect(await load(chat, { limit: 2 })).toEqual(all);
    expect(await load(chat, { limit: 2, newestFirst: true })).toEqual(all.toReversed());
  });

  it('refuse to save a reply that is no UI message', async () => {
    const chat = suite.chat();
    await saveTurn(chat);
    const receiptId = (await chat.buildContext({ budget: 500 })).receipt.receiptId!;
    for (const message of [assistant('Hi.'), question])
      await expect(chat.saveUiReply({ receiptId, message })).rejects.toThrow('expected a UIMessage');
    await expect(chat.saveUiReply({ receiptId: 'rcp_1_1', message: replyWith('') })).rejects.toThrow(
      'receiptId',
    );
  });

  it.each([...formats, 'mixed' as const])(
    'are valid for any history in %s, and saving them changes no message',
    async (source) => {
      const histories = fc.array(messagesIn(source), { minLength: 1, maxLength: 8 });
      await fc.assert(
        fc.asyncProperty(histories, async (history) => {
          const chat = suite.chat();
          await chat.appendMessages({ messages: [user('Hello.')] });
          for (const message of history) {
            const value = JSON.parse(message.json);
            // These must come back as the app sent them, valid or not.
            if (message.format === format && value.parts) continue;
            await chat
              .appendMessages({ format: message.format, messages: [value] })
              .catch((error: unknown) => {
                // A random result may have no call.
                if (!hasErrorCode(error, 'invalid_request')) throw error;
              });
          }
          const [messages, { historyRevision }] = [await load(chat), await chat.getConversation()];
          await expectValid(messages);
          expect(new Set(messages.map(({ id }) => id)).size).toBe(messages.length);
          expect(await chat.resendMessages({ format, messages })).toMatchObject({ historyRevision });
          expect(await load(chat)).toEqual(messages);
        }),
        { seed: 16, numRuns: 10 },
      );
    },
  );
});
