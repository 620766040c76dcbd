import type { ModelMessage } from 'ai';
import { turnlogMiddleware, type TurnlogMiddlewareOptions } from 'turnlog/ai-sdk';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { aiSdks } from './ai-sdks.js';
import { fillWithLongHistory, pixel, rule, useAdapterWorld, weatherCall } from './fixtures.js';

const world = useAdapterWorld();
const toolTurn = [
  'user: Weather?',
  'assistant: weather({"city":"Oslo"})',
  'tool: Rain in Oslo.',
  'assistant: It rains.',
];

describe.each(aiSdks)('with ai $major', ({ ai, createProvider }) => {
  const { generateText, stepCountIs, streamText, tool, wrapLanguageModel } = ai;
  const weather = tool({
    inputSchema: z.object({ city: z.string() }),
    execute: ({ city }) => `Rain in ${city}.`,
  });
  const agent = { tools: { weather }, stopWhen: stepCountIs(5) };

  /** New for each call, as in a server that keeps nothing between requests. */
  function remembering(options?: Partial<TurnlogMiddlewareOptions>) {
    const middleware = turnlogMiddleware({ ...world.options, ...options });
    const model = createProvider({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
    return { model: wrapLanguageModel({ model, middleware }), onFinish: middleware.onFinish };
  }

  type Call = Parameters<typeof streamText>[0] & Parameters<typeof generateText>[0];

  const ways = {
    generateText: async (call: object) => (await generateText(call as Call)).text,
    async streamText(call: object) {
      let text = '';
      for await (const part of streamText({ onError() {}, ...(call as Call) }).fullStream) {
        if (part.type === 'error') throw part.error;
        if (part.type === 'text-delta') text += part.text;
      }
      return text;
    },
  };

  describe.each(Object.entries(ways))('the AI SDK middleware under %s', (_, ask) => {
    it('sends the earlier turns, and keeps the system prompt out of the history', async () => {
      await ask({ ...remembering(), system: 'It is Monday.', prompt: 'yes' });
      expect(await ask({ ...remembering(), system: 'It is Tuesday.', prompt: 'yes' })).toBe('OK.');
      expect(world.sent()).toEqual(['system: It is Tuesday.', 'user: yes', 'assistant: OK.', 'user: yes']);
      expect(await world.transcript()).toEqual([
        'user: yes',
        'assistant: OK.',
        'user: yes',
        'assistant: OK.',
      ]);
    });

    it('stores a tool loop once, and ties each reply to the prompt that produced it', async () => {
      world.model.next({ call: weatherCall }, { text: 'It rains.' });
      await ask({ ...remembering(), ...agent, prompt: 'Weather?' });
      expect(await world.transcript()).toEqual(toolTurn);
      expect(world.sent()).toEqual(toolTurn.slice(0, 3));
      const { receipts } = await world.chat.listReceipts();
      const replays = await Promise.all(
        receipts.map(({ receiptId }) => world.chat.getReceipt({ receiptId: receiptId! })),
      );
      expect(
        replays.map(({ messages, replies, tools }) => [messages.length, replies.length, tools?.length]),
      ).toEqual([
        [1, 1, 1],
        [3, 1, 1],
      ]);
    });

    it('keeps the steps of a model that gives every call the same id', async () => {
      world.model.next({ call: weatherCall }, { call: weatherCall }, { text: 'It rains.' });
      await ask({ ...remembering(), ...agent, prompt: 'Weather?' });
      expect(await world.transcript()).toEqual([...toolTurn.slice(0, 3), ...toolTurn.slice(1)]);
    });

    it('keeps the result of a last step that calls a tool', async () => {
      world.model.next({ call: weatherCall });
      await ask({ ...remembering(), tools: { weather }, prompt: 'Weather?' });
      expect(await world.transcript()).toEqual(toolTurn.slice(0, 3));
    });

    it("duplicates nothing over the SDK's retries and the app's", async () => {
      world.model.next({ status: 429 }, { call: weatherCall }, { status: 400 });
      await expect(ask({ ...remembering(), ...agent, prompt: 'Weather?' })).rejects.toThrow(
        'Scripted failure',
      );
      world.model.next({ call: { ...weatherCall, id: 'call_2' } }, { text: 'It rains.' });
      await ask({ ...remembering(), ...agent, prompt: 'Weather?' });
      expect(await world.transcript()).toEqual([...toolTurn.slice(0, 3), ...toolTurn.slice(1)]);
    });

    it('marks a reply that hit the token limit', async () => {
      world.model.next({ text: 'The answer is', ending: 'length' });
      await ask({ ...remembering(), prompt: 'Go on.' });
      expect(await world.transcript()).toEqual(['user: Go on.', 'assistant: The answer is (stopped)']);
    });

    it('records only the difference of a resent history, through a regenerate', async () => {
      const messages: ModelMessage[] = [
        { role: 'user', content: 'Hello.' },
        { role: 'assistant', content: 'Hi.' },
      ];
      messages.push({ role: 'user', content: 'Weather?' });
      await ask({ ...remembering({ resendsHistory: true }), messages });
      world.model.next({ call: weatherCall }, { text: 'It rains.' });
      await ask({ ...remembering({ resendsHistory: true }), ...agent, messages });
      expect(await world.transcript()).toEqual(['user: Hello.', 'assistant: Hi.', ...toolTurn]);
      await expect(ask({ ...remembering(), messages })).rejects.toThrow('resendsHistory');
    });
  });

  describe('the AI SDK middleware', () => {
    it('fits a long history, with its rule and what the question recalls', async () => {
      await fillWithLongHistory(world.chat);
      await generateText({ ...remembering({ recall: true }), prompt: 'Which one took 259 seconds?' });
      const sent = world.sent().join('\n');
      expect(sent).toContain(rule);
      expect(sent).toContain('Check 38 passed');
      expect((await world.chat.listReceipts()).receipts[0]?.tokens).toBeLessThanOrEqual(2000);
    });

    it('stores bytes as base64, and sends the picture again in later prompts', async () => {
      const content = [{ type: 'image', image: Buffer.from(pixel, 'base64') }] as const;
      await generateText({ ...remembering(), messages: [{ role: 'user', content: [...content] }] });
      await generateText({ ...remembering(), prompt: 'Again?' });
      expect(world.model.requests.at(-1)?.messages[0].content).toEqual([
        { type: 'image_url', image_url: { url: `data:image/png;base64,${pixel}` } },
      ]);
    });

    it('marks an aborted reply as stopped', async () => {
      world.model.next({ text: 'Half', ending: 'hangs' });
      const controller = new AbortController();
      const { textStream } = streamText({
        ...remembering(),
        prompt: 'Tell me.',
        abortSignal: controller.signal,
      });
      for await (const _ of textStream) controller.abort();
      await vi.waitFor(
        async () => expect(await world.transcript()).toEqual(['user: Tell me.', 'assistant: Half (stopped)']),
        20_000,
      );
    });

    it.each(['hangs', 'ends'] as const)(
      'marks a stream that %s early as failed, and lets a retry replace it',
      async (ending) => {
        world.model.next({ text: 'Half', ending });
        await ways
          .streamText({ ...remembering(), prompt: 'Tell me.', onChunk: () => world.model.drop() })
          .catch(() => {});
        await vi.waitFor(
          async () => expect(await world.transcript()).toEqual(['user: Tell me.', 'assistant: Half (error)']),
          20_000,
        );
        await ways.streamText({ ...remembering(), prompt: 'Tell me.' });
        expect(world.sent()).toEqual(['user: Tell me.']);
        expect(await world.transcript()).toEqual(['user: Tell me.', 'assistant: OK.']);
      },
    );

    it('does not bring back a text that is redacted during the tool loop', async () => {
      const meanwhile = () => world.chat.redact({ text: '5521', reason: 'A gate code' });
      world.model.next({ call: weatherCall, meanwhile }, { text: 'It rains.' });
      await generateText({ ...remembering(), ...agent, prompt: 'Weather at 5521?' });
      expect(await world.transcript()).toEqual(['user: Weather at [redacted]?', ...toolTurn.slice(1)]);
    });

    it('calls no model when the prompt cannot fit', async () => {
      const before = world.model.requests.length;
      const failure = generateText({ ...remembering({ budget: 5 }), prompt: 'A question of several words.' });
      await expect(failure).rejects.toMatchObject({ code: 'budget_too_small' });
      expect(world.model.requests).toHaveLength(before);
    });
  });
});
