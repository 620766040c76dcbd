import { HumanMessage } from '@langchain/core/messages';
import { generateText, stepCountIs, tool, wrapLanguageModel } from 'ai';
import { turnlogMiddleware } from 'turnlog/ai-sdk';
import { TurnlogChatHistory } from 'turnlog/langchain';
import { TurnlogSession } from 'turnlog/openai-agents';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { aiSdks } from './ai-sdks.js';
import { useAdapterWorld, weatherCall } from './fixtures.js';

const world = useAdapterWorld();
const redact = () => world.chat.redact({ text: '5521', reason: 'A gate code' });

function model() {
  const scripted = aiSdks[0]!.createProvider({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
  return wrapLanguageModel({ model: scripted, middleware: turnlogMiddleware(world.options) });
}

/** Each stores a question and leaves it unanswered. */
const adapters = {
  async 'AI SDK'(prompt: string) {
    world.model.next({ status: 400 });
    await expect(generateText({ model: model(), prompt })).rejects.toThrow('Scripted failure');
  },
  LangChain: (text: string) =>
    new TurnlogChatHistory(world.options).addMessage(new HumanMessage({ content: [{ type: 'text', text }] })),
  Agents: (text: string) =>
    new TurnlogSession(world.options).addItems([{ role: 'user', content: [{ type: 'input_text', text }] }]),
};

describe.each(Object.entries(adapters))(
  'after an unanswered question is masked, the %s adapter',
  (_, ask) => {
    it.each([
      ['Is 5521 my code?', 'Is it raining?', ['Is [redacted] my code?', 'Is it raining?']],
      ['5521.', 'Take 5 mg.', ['[redacted].', 'Take 5 mg.']],
      ['Is 5521 my code?', 'Is 5521 my code?', ['Is [redacted] my code?']],
    ])('given "%s" and then "%s", stores %j', async (first, second, stored) => {
      await ask(first);
      await redact();
      await ask(second);
      expect(await world.transcript()).toEqual(stored.map((text) => `user: ${text}`));
    });
  },
);

it('knows a question of which only a mark is left by the calls that follow it', async () => {
  const weather = tool({ inputSchema: z.object({ city: z.string() }), execute: () => 'Rain.' });
  world.model.next({ call: weatherCall, meanwhile: redact });
  await generateText({ model: model(), prompt: '5521', tools: { weather }, stopWhen: stepCountIs(2) });
  expect(await world.transcript()).toEqual([
    'user: [redacted]',
    'assistant: weather({"city":"Oslo"})',
    'tool: Rain.',
    'assistant: OK.',
  ]);
});
