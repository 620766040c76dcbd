import type { UIMessage } from 'ai';
import { turnlogChat } from 'turnlog/ai-sdk';
import { describe, expect, it } from 'vitest';
import { collect } from '#contracts';
import { aiSdks } from './ai-sdks.js';
import { useAdapterWorld } from './fixtures.js';
import { openTab } from './use-chat-app.js';

const world = useAdapterWorld();
const sdk = aiSdks[0]!;
const reason = 'Asked.';

const calling = (name: string) => ({ call: { id: 'call_1', name, args: { city: 'Oslo' } } });
const load = () => turnlogChat(world.options).load();
const open = (messages?: UIMessage[], isPlain = false) =>
  openTab(sdk, { ...world.options, modelUrl: world.model.baseUrl, isPlain }, messages);
const events = () => collect(world.chat.all('listEvents'));
const said = (id: string, role: UIMessage['role'], text: string): UIMessage => ({
  id,
  role,
  parts: [{ type: 'text', text }],
});

describe('a useChat app whose user repeats a question', () => {
  it.each(['book', 'locate'])('stores no turn twice after a call of %s that got no answer', async (tool) => {
    const tab = open();
    world.model.next(calling(tool));
    for (const text of ['Yes.', 'No.', 'Yes.']) await tab.sendMessage({ text });
    expect(await load()).toEqual(tab.sent);
    expect(world.sent().filter((line) => line.startsWith('user'))).toHaveLength(3);
  });

  it.each([0, 2])('replaces message %i when it is edited into the words of a later question', async (at) => {
    const tab = open();
    for (const text of ['Yes.', 'Yes.', 'No.']) await tab.sendMessage({ text });
    await tab.sendMessage({ text: 'No.', messageId: tab.sent[at]!.id });
    expect(await load()).toEqual(tab.sent);
  });

  it('saves an earlier question that is sent again with other metadata', async () => {
    const tab = open();
    for (const text of ['One?', 'Two?']) await tab.sendMessage({ text });
    await tab.sendMessage({ text: 'One?', messageId: tab.sent[0]!.id, metadata: { attempt: 2 } });
    expect(await load()).toEqual(tab.sent);
  });

  it('keeps the turns before a window whose messages are numbered anew', async () => {
    const save = (...texts: string[]) =>
      turnlogChat(world.options).save(
        texts.map((text, at) => said(`${at}`, at % 2 ? 'assistant' : 'user', text)),
      );
    await save('One?', 'A.', 'Two?', 'B.');
    await save('Two?', 'B.', 'Three?');
    expect((await world.transcript()).join()).toBe(
      'user: One?,assistant: A.,user: Two?,assistant: B.,user: Three?',
    );
  });
});

describe.each([false, true])('a tab that missed a redaction (plain route: %s)', (isPlain) => {
  const retractions = {
    rewound: () => world.chat.rewind({ toTurn: 1 }),
    regenerated: async () => open(await load()).regenerate(),
  };

  // The texts are in a tool's input, in a reply's data part, and in a question's metadata.
  it.each([
    ['Oslo', 'rewound'],
    ['Oslo', 'regenerated'],
    ['searching', 'rewound'],
    ['searching', 'regenerated'],
    ['phone', 'rewound'],
  ] as const)('brings no %s back into a turn that was since %s', async (text, how) => {
    const tab = open([], isPlain);
    await tab.sendMessage({ text: 'Hello.' });
    world.model.next(calling('weather'), { text: 'Mild.' });
    await tab.sendMessage({ text: 'Weather?', metadata: { from: 'phone' } });
    await world.chat.redact({ text, reason });
    await retractions[how]();
    const before = (await events()).length;
    for (const next of ['Thanks.', 'Bye.']) await tab.sendMessage({ text: next });

    const { turns } = await world.chat.listTurns();
    expect([tab.error, turns.length]).toEqual([undefined, 4]);
    const recorded = (await events()).slice(before).filter(({ data }) => data.turn === turns[1]!.turn);
    expect(recorded).not.toEqual([]);
    expect(JSON.stringify(recorded)).not.toContain(text);
  });
});

describe('a reply that is saved late', () => {
  /** Runs a turn with a tool. Its reply is in the tab, and Turnlog has only the steps. */
  async function unsavedReply() {
    const chat = turnlogChat(world.options);
    const question = said('q', 'user', 'Weather?');
    await chat.save([question]);
    world.model.next(calling('weather'), { text: 'Mild.' });
    const model = sdk.createProvider({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
    await sdk.ai.generateText({
      model: sdk.ai.wrapLanguageModel({ model, middleware: chat.middleware }),
      prompt: 'Weather?',
      tools: { weather: sdk.ai.tool({ inputSchema: sdk.ai.jsonSchema({}), execute: () => 'Rain' }) },
      stopWhen: sdk.ai.stepCountIs(2),
    });
    return { chat, messages: [question, { ...(await load())[1]!, id: 'r' }] };
  }

  it("does not hide an operator's edit of one of its steps", async () => {
    const { chat, messages } = await unsavedReply();
    const stored = (await world.chat.listTurns()).turns[0]!.messages.map(({ message }) => message);
    const edited = JSON.parse(JSON.stringify(stored).replace('Rain', 'Snow'));
    await world.chat.editTurn({ turn: 1, format: 'ai-sdk', messages: edited });
    await chat.saveReply({ messages });
    expect((await load())[1]!.parts).toContainEqual(expect.objectContaining({ output: 'Snow' }));
  });

  it('is masked like its steps, though they were redacted and rewound before it had a UI copy', async () => {
    const { chat, messages } = await unsavedReply();
    await world.chat.redact({ text: 'Oslo', reason });
    await world.chat.rewind({ toTurn: 0 });
    await chat.save([...messages, said('q2', 'user', 'Thanks.')]);
    expect(await world.transcript()).toContain('assistant: weather({"city":"[redacted]"})');
    expect(JSON.stringify(await events())).not.toContain('Oslo');
  });
});

it('removes a deleted turn only for a resend that names the revision', async () => {
  const tab = open();
  for (const text of ['One?', 'Two?', 'Three?']) await tab.sendMessage({ text });
  const messages = tab.sent.toSpliced(2, 2);
  await turnlogChat(world.options).save(messages);
  expect(await load()).toEqual(tab.sent);
  const { historyRevision: expectedHistoryRevision } = await world.chat.getConversation();
  await world.chat.resendMessages({ format: 'ai-sdk', messages, expectedHistoryRevision });
  expect(await load()).toEqual(messages);
});
