import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { RunnableWithMessageHistory } from '@langchain/core/runnables';
import { ChatOpenAI } from '@langchain/openai';
import { TurnlogChatHistory, turnlogHistories } from 'turnlog/langchain';
import { describe, expect, it } from 'vitest';
import { fillWithLongHistory, pixel, rule, useAdapterWorld, weatherCall } from './fixtures.js';

const world = useAdapterWorld();
const config = () => ({ configurable: { sessionId: world.chat.conversationId } });
const model = () => new ChatOpenAI({ ...world.model.forLangChain, model: 'gpt-4o' });

function templated() {
  const template = ChatPromptTemplate.fromMessages([
    ['system', 'Be brief.'],
    ['placeholder', '{history}'],
    ['human', '{input}'],
  ]);
  return new RunnableWithMessageHistory({
    runnable: template.pipe(model()),
    getMessageHistory: turnlogHistories(world.options),
    inputMessagesKey: 'input',
    historyMessagesKey: 'history',
  });
}

function bare() {
  return new RunnableWithMessageHistory({
    runnable: model(),
    getMessageHistory: turnlogHistories(world.options),
  });
}

describe('the LangChain history', () => {
  it('sends the earlier turns, streaming or not, and ties each reply to its receipt', async () => {
    await templated().invoke({ input: 'yes' }, config());
    for await (const _ of await templated().stream({ input: 'yes' }, config()));
    expect(world.sent()).toEqual(['system: Be brief.', 'user: yes', 'assistant: OK.', 'user: yes']);
    expect(await world.transcript()).toEqual(['user: yes', 'assistant: OK.', 'user: yes', 'assistant: OK.']);
    const { receipts } = await world.chat.listReceipts();
    const replies = (await world.stored()).filter(({ message }) => message.role === 'assistant');
    expect(replies.map(({ receiptId, model }) => [receiptId, model])).toEqual(
      receipts.map(({ receiptId }) => [receiptId, 'gpt-4o']),
    );
  });

  it('keeps a call with its result', async () => {
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    const reply = await bare().invoke([new HumanMessage('Weather?')], config());
    await bare().invoke([new ToolMessage('Rain in Oslo.', reply.tool_calls![0]!.id!)], config());
    const turn = [
      'user: Weather?',
      'assistant: weather({"city":"Oslo"})',
      'tool: Rain in Oslo.',
      'assistant: It rains.',
    ];
    expect(world.sent()).toEqual(turn.slice(0, 3));
    expect(await world.transcript()).toEqual(turn);
  });

  it('fits a long history, with its rule', async () => {
    await fillWithLongHistory(world.chat);
    await templated().invoke({ input: 'What next?' }, config());
    expect(world.sent().join('\n')).toContain(rule);
    expect(world.sent().length).toBeLessThan(200);
  });

  it('stores the input when the fitted history changes while the model answers', async () => {
    await bare().invoke([new HumanMessage('One.')], config());
    world.model.next({ text: 'OK.', meanwhile: () => world.chat.addPin({ text: rule }) });
    await bare().invoke([new HumanMessage('Two.')], config());
    expect(await world.transcript()).toEqual([
      'user: One.',
      'assistant: OK.',
      'user: Two.',
      'assistant: OK.',
    ]);
  });

  it('stores nothing of a failed or aborted run, so a retry duplicates nothing', async () => {
    world.model.next({ status: 400 }, { text: 'Half', ending: 'hangs' });
    await expect(templated().invoke({ input: 'Tell me.' }, config())).rejects.toThrow('Scripted failure');
    const controller = new AbortController();
    const aborted = async () => {
      const stream = await templated().stream(
        { input: 'Tell me.' },
        { ...config(), signal: controller.signal },
      );
      for await (const _ of stream) controller.abort();
    };
    await expect(aborted()).rejects.toThrow(/abort/i);
    await templated().invoke({ input: 'Tell me.' }, config());
    expect(await world.transcript()).toEqual(['user: Tell me.', 'assistant: OK.']);
  });

  it.each([
    ['length', 'stopped'],
    ['ends', 'error'],
  ] as const)('marks a stream with the ending "%s" as %s', async (ending, finish) => {
    world.model.next({ text: 'Half', ending });
    for await (const _ of await templated().stream({ input: 'Tell me.' }, config()));
    expect(await world.transcript()).toEqual(['user: Tell me.', `assistant: Half (${finish})`]);
  });

  it("gives back attachments and Anthropic's blocks, and no filler", async () => {
    const history = new TurnlogChatHistory({ ...world.options, budget: 20_000, model: 'claude-sonnet-4-5' });
    const thinking = { type: 'thinking', thinking: 'Look it up.', signature: 'signed' };
    const { id, name, args } = weatherCall;
    await history.addMessages([
      new HumanMessage({
        content: [
          { type: 'image', data: pixel, mimeType: 'image/png' },
          { type: 'file', data: 'JVBERi0=', mimeType: 'application/pdf', metadata: { filename: 'a.pdf' } },
        ],
      }),
      new AIMessage({
        content: [thinking, { type: 'tool_use', id, name, input: args }],
        tool_calls: [weatherCall],
      }),
      new ToolMessage('Rain.', id),
      new AIMessage('It rains.'),
    ]);
    const messages = await history.getMessages();
    expect(messages.map(({ content }: BaseMessage) => content)).toEqual([
      [
        { type: 'image_url', image_url: { url: `data:image/png;base64,${pixel}` } },
        {
          type: 'file',
          source_type: 'base64',
          mime_type: 'application/pdf',
          data: 'JVBERi0=',
          metadata: { filename: 'a.pdf' },
        },
      ],
      [thinking],
      'Rain.',
      'It rains.',
    ]);
    expect((messages[1] as AIMessage).tool_calls).toMatchObject([weatherCall]);
    await history.clear();
    expect(await history.getMessages()).toEqual([]);
  });

  it('stays in the openai format, with every block that it does not know', async () => {
    const history = new TurnlogChatHistory(world.options);
    const contents = [
      [{ type: 'document', source: { type: 'text', data: 'Oslo is wet.' } }],
      [
        { type: 'thinking', thinking: 'Hm.', signature: 'signed' },
        { type: 'text', text: 'Yes.' },
      ],
      'Why?',
      [
        { type: 'reasoning', reasoning: 'Hm.' },
        { type: 'text', text: 'The sea.' },
      ],
    ];
    for (const [index, content] of contents.entries())
      await history.addMessage(index % 2 === 0 ? new HumanMessage({ content }) : new AIMessage({ content }));
    expect((await history.getMessages()).map(({ content }) => content)).toEqual(contents);
    const { turns } = await world.chat.listTurns();
    expect(turns.flatMap(({ messages }) => messages)).toMatchObject(
      contents.map((content) => ({ format: 'openai', message: { content } })),
    );
    expect(() => new TurnlogChatHistory({ ...world.options, format: 'gemini' as any })).toThrow('format');
  });

  it('gives open calls the ids that their results will have, however long', async () => {
    const history = new TurnlogChatHistory(world.options);
    const ids = ['a', 'b'].map((letter) => letter.repeat(45));
    await history.addMessages([
      new HumanMessage('Weather?'),
      new AIMessage({ content: '', tool_calls: ids.map((id) => ({ ...weatherCall, id })) }),
      new ToolMessage('Rain.', ids[0]!),
    ]);
    expect(await history.getMessages()).toMatchObject([
      { content: 'Weather?' },
      { tool_calls: ids.map((id) => ({ id })) },
      { tool_call_id: ids[0] },
    ]);
  });
});
