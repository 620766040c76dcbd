import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import {
  assistant,
  call,
  chatter,
  idsOf,
  onEveryStore,
  onOneStore,
  promptText,
  result,
  rule,
  storedMessages,
  summarized,
  user,
} from './fixtures.js';

const secret = 'QX-55x21';
const said = `Never forget that the gate code is ${secret}.`;
const reason = 'The user asked.';

/** The secret in a message, a call, a result, an old version, summaries, a pin, a repair and a prompt. */
async function spread(chat: ConversationHandle) {
  const first = [user(said), call('a', { code: secret }), result('a', `Opened with ${secret}`)];
  const { over } = await summarized(chat, 17, [...first, assistant(`Was it ${secret}?`)]);
  await chat.editTurn({ turn: 1, messages: [...first, assistant('Noted.')] });
  await chat.compact({ wait: true });
  await chat.addPin({ text: `Code: ${secret}`, sourceTurn: 1 });
  await chat.repairSummary({
    summaryId: over(1)[0].summaryId,
    reason: `It must keep ${secret}.`,
    mustInclude: [said],
    wait: true,
  });
  const { messages, receipt } = await chat.buildContext({ budget: 600, query: 'gate code' });
  expect(JSON.stringify(messages)).toContain(secret);
  return { receiptId: receipt.receiptId!, over };
}

/** What every route says of the conversation, at every revision. */
async function everything(chat: ConversationHandle) {
  const conversation = await chat.getConversation();
  const answers: unknown[] = [
    conversation,
    await collect(chat.exportConversation()),
    await collect(chat.all('listEvents')),
  ];
  for (let atRevision = 1; atRevision <= conversation.revision; atRevision += 3) {
    answers.push(
      await chat.listTurns({ atRevision }),
      await chat.listSummaries({ atRevision }),
      await chat.listPins({ atRevision }),
    );
  }
  for (const { summaryId } of (await chat.listSummaries()).summaries)
    answers.push(await chat.getSummary({ summaryId }));
  for (const { receiptId } of (await chat.listReceipts()).receipts)
    answers.push(await chat.getReceipt({ receiptId: receiptId! }));
  answers.push(
    await chat.listRepairs(),
    await chat.listCases(),
    await chat.drift(),
    await chat.searchConversation({ query: `gate ${secret}` }),
  );
  return JSON.stringify([answers, await promptText(chat, { budget: 5000, query: 'gate code' })]);
}

onEveryStore('erasure', (suite) => {
  it('F20: erases a turn from every route and revision, and the log still verifies', async () => {
    const chat = suite.chat();
    const { receiptId, over } = await spread(chat);
    expect(await chat.redact({ reason, turns: [1] })).toMatchObject({
      redactedTurns: [1],
      invalidated: idsOf(over(1)),
    });
    expect(await everything(chat)).not.toContain(secret);

    const replayed = await chat.getReceipt({ receiptId });
    expect([replayed.exact, JSON.stringify(replayed.messages)]).toEqual([
      false,
      expect.stringContaining('[redacted]'),
    ]);
    const { summaries } = await chat.compact({ wait: true });
    expect(summaries[0]).toMatchObject({ status: 'valid', complete: false, missingTurns: [1] });
    expect(await chat.repairSummary({ summaryId: summaries[0].summaryId, reason, wait: true })).toMatchObject(
      { status: 'incomplete', missingTurns: [1] },
    );
    expect((await chat.verify()).ok).toBe(true);
  });

  it('masks a text wherever it occurs, even in the reason for its redaction', async () => {
    const chat = suite.chat();
    await spread(chat);
    await chat.putConversation({ metadata: { code: secret }, instructions: `The code is ${secret}.` });
    const documents = [{ id: 'd', text: `Gate: ${secret}` }];
    await chat.buildContext({ budget: 900, documents });
    expect((await chat.redact({ reason: `Remove ${secret}.`, text: secret })).redactedTurns).toEqual([1]);
    expect(await everything(chat)).not.toContain(secret);

    await suite.server.restart();
    await chat.compact({ wait: true });
    expect(await everything(chat)).not.toContain(secret);
    expect((await storedMessages(chat))[0]).toEqual(user('Never forget that the gate code is [redacted].'));
    expect((await chat.verify()).ok).toBe(true);
  });

  it('F20: deletes a conversation, and starts afresh under the same id', async () => {
    const chat = suite.chat();
    const { receiptId } = await spread(chat);
    await chat.deleteConversation();
    for (const gone of [
      chat.getConversation,
      chat.listTurns,
      chat.listEvents,
      chat.verify,
      chat.deleteConversation,
    ]) {
      await expect(gone()).rejects.toMatchObject({ code: 'not_found' });
    }
    expect((await chat.appendMessages({ messages: [user('Hello.')] })).firstTurn).toBe(1);
    await expect(chat.getReceipt({ receiptId })).rejects.toMatchObject({ code: 'not_found' });
    expect(await everything(chat)).not.toContain(secret);
  });

  it("exports and then erases all of one user's conversations, and no other", async () => {
    const { client } = suite.server;
    const chats = [suite.chat(), suite.chat(), suite.chat()];
    for (const [index, chat] of chats.entries())
      await chat.appendMessages({
        messages: [user(`Hi ${index}.`)],
        userId: index < 2 ? 'ann@example.com' : 'bo',
      });
    const { conversations } = await client.exportUser({ userId: 'ann@example.com' });
    expect(conversations.map(({ turns }) => turns[0].messages[0].message)).toEqual([
      user('Hi 1.'),
      user('Hi 0.'),
    ]);

    const erasure = await client.deleteUser({ userId: 'ann@example.com' });
    expect(erasure).toMatchObject({ status: 'succeeded', conversations: 2, erased: 2 });
    expect(await client.getErasure({ erasureId: erasure.erasureId })).toEqual(erasure);
    expect((await client.exportUser({ userId: 'ann@example.com' })).conversations).toEqual([]);
    expect(await storedMessages(chats[2])).toEqual([user('Hi 2.')]);
  });

  it('expires turns by count, and their summaries with them', async () => {
    const chat = suite.chat();
    await summarized(chat);
    await chat.putConversation({ settings: { retention: { maxTurns: 11 } } });
    const { summaries } = await chat.compact({ wait: true });
    expect(await storedMessages(chat)).toEqual(chatter(11, 23));
    expect(await everything(chat)).not.toContain(rule);
    expect(summaries.find(({ firstTurn, level }) => firstTurn === 21 && level === 0)).toMatchObject({
      status: 'valid',
      missingTurns: [21, 22],
    });
  });

  it('redacts an expired turn from every revision of the summaries that outlived it', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat, 9, [user(said), assistant('Noted.')]);
    const { summaryId } = over(1)[0];
    await chat.putConversation({ settings: { retention: { maxTurns: 8, keepSummaries: true } } });
    await chat.compact({ wait: true });
    await chat.repairSummary({ summaryId, reason: 'Check.', wait: true });
    const revisions = async () => JSON.stringify((await chat.getSummary({ summaryId })).revisions);
    expect(await revisions()).toContain(secret);

    await chat.redact({ turns: [1], reason });
    expect(await revisions()).not.toContain(secret);
    await chat.compact({ wait: true });
    expect((await chat.redact({ turns: [1], reason })).invalidated).toEqual([]);
  });

  it('expires turns by age, unasked', async () => {
    const chat = suite.chat();
    await chat.putConversation({ settings: { retention: { maxAgeSeconds: 1 } } });
    await chat.appendMessages({ messages: [user(said)] });
    await expect.poll(() => storedMessages(chat), { timeout: 60_000 }).toEqual([]);
  });
});

onOneStore('the rules of erasure', (suite) => {
  it.each([{ turns: [1] }, { text: secret }])(
    'is not undone by a client that resends its own copy: %o',
    async (what) => {
      const chat = suite.chat();
      const history = [user(said), assistant('Noted.'), ...chatter(2, 2)];
      await chat.resendMessages({ messages: history });
      await chat.redact({ reason, ...what });
      expect((await chat.resendMessages({ messages: [...history, user('Next.')] })).messageIds).toHaveLength(
        1,
      );
      expect(await everything(chat)).not.toContain(secret);
    },
  );

  const first = [user('Hello.'), assistant('Hi.')];
  const telling = [user(said), assistant(`I have noted ${secret} for you.`)];
  const masked = [user(said.replace(secret, '[redacted]')), assistant('I have noted [redacted] for you.')];
  it.each<[string, (chat: ConversationHandle) => Promise<unknown>]>([
    ['edited', (chat) => chat.editTurn({ turn: 2, messages: [user('Nothing.'), assistant('Fine.')] })],
    ['rewound', (chat) => chat.rewind({ toTurn: 1 })],
    [
      'stored with tool calls that the client hides',
      (chat) =>
        chat.editTurn({
          turn: 2,
          messages: [telling[0], call('a', {}), result('a', 'Saved.'), telling[1]],
        }),
    ],
  ])('masks the resent copy of a turn that was %s', async (_, change) => {
    const chat = suite.chat();
    await chat.resendMessages({ messages: [...first, ...telling] });
    await change(chat);
    await chat.redact({ reason, text: secret });
    const messages = [...first, ...telling, user('Next.')];
    const { historyRevision } = await chat.resendMessages({ messages });
    expect(await storedMessages(chat)).toEqual([...first, ...masked, user('Next.')]);
    expect(await chat.resendMessages({ messages })).toMatchObject({ historyRevision });
    expect(await everything(chat)).not.toContain(secret);
  });

  it('records a different message that is resent in the place of a masked one', async () => {
    const chat = suite.chat();
    await chat.resendMessages({ messages: [...first, ...telling] });
    await chat.redact({ reason, text: secret });
    await chat.resendMessages({ messages: [...first, telling[0], assistant('Another reply.')] });
    expect(await storedMessages(chat)).toEqual([...first, masked[0], assistant('Another reply.')]);
    await chat.resendMessages({ messages: [...first, user('Do not open the gate.')] });
    expect(await storedMessages(chat)).toEqual([...first, user('Do not open the gate.')]);
  });

  it('takes a new message that only begins like a masked, retracted one as it is', async () => {
    const chat = suite.chat();
    await chat.resendMessages({ messages: [...first, user(`My password is ${secret}`)] });
    await chat.rewind({ toTurn: 1 });
    await chat.redact({ reason, text: secret });
    await chat.resendMessages({ messages: [...first, user('My password is not working')] });
    expect(await storedMessages(chat)).toEqual([...first, user('My password is not working')]);
  });

  it('does not make explain blame a prompt whose summary has been erased since', async () => {
    const chat = suite.chat();
    await summarized(chat, 17, [user(`${rule} ${said}`), assistant('Noted.')]);
    expect(await promptText(chat, { budget: 600 })).toContain('needs approval');
    await chat.redact({ reason, text: secret });
    expect(await chat.explain({ text: 'needs approval' })).toMatchObject({ receiptIds: [] });
  });

  it('lets summaries outlive their sources where the setting says so', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat);
    await chat.putConversation({ settings: { retention: { maxTurns: 11, keepSummaries: true } } });
    await chat.compact({ wait: true });
    expect(await storedMessages(chat)).toEqual(chatter(11, 23));
    expect(await promptText(chat)).toContain(rule);
    expect(await chat.repairSummary({ summaryId: over(21)[0].summaryId, reason, wait: true })).toMatchObject({
      status: 'incomplete',
      missingTurns: [21, 22],
    });
  });

  it('keeps a pin when its turn expires, and removes it when that turn is redacted', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user(said), ...chatter(2, 2)] });
    await chat.addPin({ text: said, sourceTurn: 1 });
    await chat.putConversation({ settings: { retention: { maxTurns: 2 } } });
    await chat.compact({ wait: true });
    expect((await chat.listTurns()).turns[0].erased).toBe(true);
    expect((await chat.listPins()).pins).toMatchObject([{ text: said }]);
    await chat.redact({ turns: [1], reason });
    expect((await chat.listPins()).pins).toEqual([]);
  });
});
