import type { UIMessage } from 'ai';
import { turnlogChat } from 'turnlog/ai-sdk';
import { describe, expect, it, vi } from 'vitest';
import { collect } from '#contracts';
import { aiSdks } from './ai-sdks.js';
import { pixel, useAdapterWorld } from './fixtures.js';
import { useOutages } from './outage.js';
import { type AppOptions, openTab } from './use-chat-app.js';

const world = useAdapterWorld({ env: { TURNLOG_MAX_MESSAGES: '40' } });
const outage = useOutages(world);

let calls = 0;
const calling = (name: string, text?: string) => ({
  text,
  call: { id: `call_${++calls}`, name, args: { city: 'Oslo' } },
});
const load = () => turnlogChat(world.options).load();
const eventTypes = async () => (await collect(world.chat.all('listEvents'))).map(({ type }) => type);
const rewrites = async () =>
  (await eventTypes()).filter((type) => /Edited|Shortened|Rewound|Invalidated/.test(type));
const toolOf = (messages: UIMessage[]): any =>
  messages.at(-1)!.parts.findLast(({ type }) => type.startsWith('tool-'));

describe.each(aiSdks)('a useChat app on ai $major', (sdk) => {
  const open = (more: Partial<AppOptions> = {}, messages?: UIMessage[]) =>
    openTab(sdk, { ...world.options, modelUrl: world.model.baseUrl, ...more }, messages);
  type Tab = ReturnType<typeof open>;

  async function expectLoadedAs(tab: Tab) {
    expect(tab.error).toBeUndefined();
    const messages = await load();
    expect(messages).toEqual(tab.sent);
    for (const { ai } of aiSdks) await ai.validateUIMessages({ messages });
  }

  async function expectUntouched(replyCount: number) {
    expect(await rewrites()).toEqual([]);
    const replies = (await world.stored()).filter(({ message }) => message.role === 'assistant');
    expect(new Set(replies.flatMap(({ receiptId }) => receiptId ?? [])).size).toBe(replyCount);
    expect(replies).toHaveLength(replyCount);
  }

  it.each([false, true])(
    'sends six times with no edit, and keeps every receipt (plain route: %s)',
    async (isPlain) => {
      await world.chat.putConversation({ settings: { leafTurns: 2, keepTurns: 1 } });
      const tab = open({ isPlain });
      for (let send = 1; send <= 6; send++) {
        world.model.next(calling('weather', 'Let me look.'), { text: `Mild, on day ${send}.` });
        await tab.sendMessage({ text: `Weather on day ${send}?`, metadata: { send } });
        await world.chat.compact({ wait: true });
      }
      await expectUntouched(12);
      await expectLoadedAs(tab);
      expect((await world.chat.listSummaries()).summaries).not.toEqual([]);
      expect((await eventTypes()).filter((type) => type === 'UiCopySaved')).toHaveLength(isPlain ? 12 : 6);
      const [first] = (await world.chat.listTurns({ format: 'ai-sdk' })).turns;
      expect(first!.messages.map(({ message }) => message.role)).toEqual([
        'user',
        'assistant',
        'tool',
        'assistant',
      ]);
    },
  );

  it('keeps what the model read where the UI has another input, output or error', async () => {
    const tab = open({ convert: { tools: undefined } });
    world.model.next(calling('forecast'), calling('broken'), { text: 'Dry, I think.' });
    await tab.sendMessage({
      text: 'Forecast?',
      files: [{ type: 'file', mediaType: 'image/png', url: `data:image/png;base64,${pixel}` }],
    });
    await tab.sendMessage({ text: 'Thanks.' });
    await expectUntouched(4);
    await expectLoadedAs(tab);
    expect(world.sent().join()).toMatch(/tool: Dry\..*The service is down/);
    expect(JSON.stringify(world.model.requests.at(-1)!.messages)).not.toMatch(
      /only for the UI|searching|atlas/,
    );
  });

  it.each([
    [true, false],
    [false, false],
    [true, true],
    [false, true],
  ])(
    'goes on after a reload from an approval that is answered with %s (plain route: %s)',
    async (approved, isPlain) => {
      const before = open({ isPlain });
      world.model.next(calling('book', 'I will ask.'), { text: 'As you wish.' });
      await before.sendMessage({ text: 'Book it.' });
      await expectLoadedAs(before);

      const tab = open({ isPlain }, await load());
      expect(toolOf(tab.sent).state).toBe('approval-requested');
      await tab.addToolApprovalResponse({ id: toolOf(tab.sent).approval.id, approved });
      await turnlogChat(world.options).save(tab.sent);
      await expectLoadedAs(tab);
      await tab.sendMessage();
      expect(tab.sent).toHaveLength(2);
      expect(toolOf(tab.sent).state).toMatch(
        approved ? 'output-available' : /output-denied|approval-responded/,
      );
      await expectLoadedAs(tab);
      await tab.sendMessage({ text: 'Thanks.' });
      await expectUntouched(3);
      await expectLoadedAs(tab);
    },
  );

  it('keeps an approval that the user walks past', async () => {
    const tab = open();
    world.model.next(calling('book', 'I will ask.'));
    for (const text of ['Book it.', 'Never mind.', 'Bye.']) await tab.sendMessage({ text });
    await expectUntouched(3);
    await expectLoadedAs(tab);
  });

  it.each([
    ['locate', { lat: 60 }, '{"lat":60}', []],
    ['photo', { pixels: 'AAAA' }, 'A street.', ['MessageEdited']],
  ])("continues the same message after the browser's output for %s", async (tool, output, read, edits) => {
    const tab = open();
    world.model.next(calling('weather'), calling(tool), { text: 'There you are.' });
    await tab.sendMessage({ text: 'Where am I?' });
    await tab.addToolOutput({ tool, toolCallId: toolOf(tab.sent).toolCallId, output });
    await tab.sendMessage();
    expect(tab.sent).toHaveLength(2);
    await tab.sendMessage({ text: 'Thanks.' });
    expect(world.sent()).toContain(`tool: ${read}`);
    expect(await rewrites()).toEqual(edits);
    expect((await world.stored()).filter(({ receiptId }) => receiptId)).toHaveLength(4);
    await expectLoadedAs(tab);
  });

  it('keeps both the words of the model and those that a transform showed', async () => {
    const shout = () =>
      new TransformStream({
        transform: (part, out) =>
          out.enqueue(part.type === 'text-delta' ? { ...part, text: part.text.toUpperCase() } : part),
      });
    const tab = open({ stream: { experimental_transform: shout } });
    world.model.next({ text: 'Quietly.' });
    for (const text of ['Say it.', 'Thanks.']) await tab.sendMessage({ text });
    await expectUntouched(2);
    await expectLoadedAs(tab);
    expect(world.sent()).toContain('assistant: Quietly.');
  });

  it('gives the model the data parts that the app converts, and loads them as data', async () => {
    const tab = open({
      convert: {
        convertDataPart: ({ type, data }: any) =>
          type === 'data-note' ? { type: 'text', text: data } : undefined,
      },
    });
    await tab.sendMessage({
      parts: [
        { type: 'text', text: 'Read: ' },
        { type: 'data-note', data: 'a note' },
      ],
    });
    await expectLoadedAs(tab);
    await tab.sendMessage({ text: 'Thanks.' });
    expect(world.sent()[0]).toMatch(/Read: \s?a note/);
    expect(await rewrites()).toEqual(['MessageEdited']);
    await expectLoadedAs(tab);
  });

  it('regenerates, edits a question and forks', async () => {
    const tab = open();
    for (const text of ['One?', 'Two?', 'Three?']) {
      world.model.next(calling('weather'), { text: 'Mild.' });
      await tab.sendMessage({ text });
    }
    const fork = await turnlogChat(world.options).fork({
      forkId: `${world.chat.conversationId} b`,
      toUiMessageId: tab.sent[3]!.id,
    });
    const copied = tab.sent.slice(0, 4);
    await tab.regenerate();
    await expectLoadedAs(tab);
    await tab.regenerate({ messageId: tab.sent[3]!.id });
    await expectLoadedAs(tab);
    await tab.sendMessage({ text: 'First?', messageId: tab.sent[0]!.id });
    await expectLoadedAs(tab);
    expect(await world.transcript()).toEqual(['user: First?', 'assistant: OK.']);

    expect(await fork.load()).toEqual(copied);
    world.chat = world.options.turnlog.conversation(`${world.chat.conversationId} b`);
    const branch = open({}, copied);
    await branch.sendMessage({ text: 'Other?' });
    expect(await rewrites()).toEqual([]);
    await expectLoadedAs(branch);
  });

  it('keeps a stopped reply with its receipt', async () => {
    const tab = open();
    world.model.next({ text: 'One two three', ending: 'hangs' });
    const sending = tab.sendMessage({ text: 'Count.' });
    await vi.waitFor(() => expect(JSON.stringify(tab.sent)).toContain('three'), { timeout: 30_000 });
    await tab.stop();
    await Promise.all([sending, tab.serverIdle()]);
    await expectLoadedAs(tab);
    await tab.sendMessage({ text: 'Enough.' });
    await expectUntouched(2);
    expect((await world.transcript())[1]).toBe('assistant: One two three (stopped)');
  });

  it('retries after the model has failed', async () => {
    const tab = open();
    world.model.next({ status: 500 });
    await tab.sendMessage({ text: 'Hello?' });
    await tab.serverIdle();
    expect(tab.status).toBe('error');
    await tab.regenerate();
    await expectUntouched(1);
    await expectLoadedAs(tab);
  });

  it.each([true, false])(
    'ignores a reply that is saved after the next question (record: %s)',
    async (record) => {
      const chat = turnlogChat({ ...world.options, record });
      const messages: UIMessage[] = [{ id: 'q', role: 'user', parts: [{ type: 'text', text: 'One?' }] }];
      await chat.save(messages);
      const model = sdk.createProvider({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
      await sdk.ai.generateText({
        model: sdk.ai.wrapLanguageModel({ model, middleware: chat.middleware }),
        prompt: 'One?',
      });
      await open({ record }, await load()).sendMessage({ text: 'Two?' });
      await chat.saveReply({
        messages: [...messages, { id: 'a', role: 'assistant', parts: [{ type: 'text', text: 'Late.' }] }],
      });
      expect(await world.transcript()).toEqual([
        'user: One?',
        'assistant: OK.',
        'user: Two?',
        'assistant: OK.',
      ]);
    },
  );

  it('continues chats that were saved whole, or in another format', async () => {
    const tool = {
      type: 'tool-weather',
      toolCallId: 'old',
      state: 'output-available',
      input: { city: 'Rome' },
      output: 30,
    } as const;
    const moved: UIMessage[] = [
      { id: 'q', role: 'user', parts: [{ type: 'text', text: 'Rome?' }] },
      { id: 'a', role: 'assistant', parts: [tool, { type: 'step-start' }, { type: 'text', text: 'Hot.' }] },
    ];
    await turnlogChat(world.options).save(moved);
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: pixel } };
    await world.chat.appendMessages({
      format: 'anthropic',
      messages: [
        {
          role: 'user',
          content: [
            { type: 'text', text: 'This?' },
            { type: 'document', source: { type: 'file', file_id: 'f1' } },
          ],
        },
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'Hm.', signature: 's' },
            { type: 'tool_use', id: 't1', name: 'shot', input: {} },
          ],
        },
        {
          role: 'user',
          content: [
            { type: 'tool_result', tool_use_id: 't1', content: [image] },
            { type: 'text', text: 'Be quick.' },
          ],
        },
        { role: 'assistant', content: 'A dot.' },
      ],
    });
    const tab = open({}, await load());
    expect(tab.sent.slice(0, 2)).toEqual(moved);
    for (const text of ['Thanks.', 'Bye.']) await tab.sendMessage({ text });
    expect(await rewrites()).toEqual([]);
    await expectLoadedAs(tab);
  });

  it('goes on past the limit of one request', async () => {
    const old = Array.from({ length: 40 }, (_, at): UIMessage => ({
      id: `m${at}`,
      role: at % 2 ? 'assistant' : 'user',
      parts: [{ type: 'text', text: `Line ${at}.` }],
    }));
    await turnlogChat(world.options).save(old);
    const tab = open({}, old);
    for (const text of ['More?', 'Yet more?']) {
      world.model.next(calling('weather'));
      await tab.sendMessage({ text });
    }
    expect(await rewrites()).toEqual([]);
    await expectLoadedAs(tab);
  });

  it.each(['Oslo', 'Zora', 'searching'])(
    'takes no %s back from a tab that missed its redaction',
    async (text) => {
      const tab = open();
      world.model.next(calling('weather', 'For Zora, then.'), { text: 'Mild, Zora.' });
      await tab.sendMessage({ text: 'Weather for Zora?' });
      await world.chat.redact({ text, reason: 'Asked.' });
      const masked = await load();
      await tab.sendMessage({ text: 'Thanks.' });
      expect(tab.error).toBeUndefined();
      expect((await load()).slice(0, 2)).toEqual(masked);
      const events = await collect(world.chat.all('listEvents'));
      expect(JSON.stringify(events.filter(({ data }) => data.turn === 1))).not.toContain(text);

      const reloaded = open({}, await load());
      await reloaded.sendMessage({ text: 'Bye.' });
      await expectLoadedAs(reloaded);
      await expectUntouched(4);
    },
  );

  it('goes on through an outage with a fallback, and saves the UI messages afterwards', async () => {
    const tab = open(outage.options);
    await tab.sendMessage({ text: 'One?' });
    outage.begin();
    world.model.next(calling('weather'), { text: 'Mild.' });
    await tab.sendMessage({ text: 'Two?' });
    expect(tab.error).toBeUndefined();
    await outage.recover();
    await tab.sendMessage({ text: 'Three?' });
    expect([outage.lost, await rewrites()]).toEqual([[], []]);
    await expectLoadedAs(tab);
  });

  const { experimental_createSteering: createSteering } = sdk.ai as {
    experimental_createSteering?: () => any;
  };
  // Only later releases of `ai` 7 have steering.
  it.each(createSteering ? [createSteering] : [])(
    'keeps what the user said during a reply inside that reply',
    async (create) => {
      const stream = { experimental_steering: create() };
      const tab = open({ stream });
      const meanwhile = async () => void stream.experimental_steering.steer('In Celsius.');
      world.model.next({ ...calling('weather'), meanwhile }, { text: 'It is 21.' });
      await tab.sendMessage({ text: 'Weather?' });
      expect(tab.sent[1]!.parts).toContainEqual(expect.objectContaining({ type: 'steering-message' }));
      expect(await load()).toEqual(tab.sent);
      const reloaded = open({}, await load());
      await reloaded.sendMessage({ text: 'Thanks.' });
      expect(await load()).toEqual(reloaded.sent);
      expect(world.sent().slice(-3)).toEqual(['user: In Celsius.', 'assistant: It is 21.', 'user: Thanks.']);
      await expectUntouched(3);
    },
  );

  it('takes no erased turn back', async () => {
    const tab = open();
    world.model.next(calling('weather', 'For Zora, then.'), { text: 'Mild, Zora.' });
    for (const text of ['Weather for Zora?', 'Thanks.']) await tab.sendMessage({ text });
    await world.chat.redact({ turns: [1], reason: 'Asked.' });
    await tab.sendMessage({ text: 'Bye.' });
    const reloaded = open({}, await load());
    expect(reloaded.sent).toEqual(tab.sent.slice(2));
    await reloaded.sendMessage({ text: 'Bye again.' });
    await expectLoadedAs(reloaded);
    expect(JSON.stringify(await collect(world.chat.all('listEvents')))).not.toMatch(/Zora|Oslo/);
  });
});

it("refuses to load, save or fork another user's chat, and loads a new one as empty", async () => {
  const [ann, bo] = ['ann', 'bo'].map((userId) => turnlogChat({ ...world.options, userId }));
  const messages: UIMessage[] = [{ id: 'q', role: 'user', parts: [{ type: 'text', text: 'Mine.' }] }];
  expect(await ann!.load()).toEqual([]);
  await ann!.save(messages);
  for (const use of [() => bo!.load(), () => bo!.save(messages), () => bo!.fork({ forkId: 'taken' })])
    await expect(use()).rejects.toThrow('belongs to another user');
  await expect(ann!.fork({ forkId: 'none', toUiMessageId: 'x' })).rejects.toMatchObject({
    code: 'not_found',
  });
});
