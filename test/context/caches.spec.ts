import { describe, expect, it } from 'vitest';
import { PromptCaches } from '#context';
import type { Request } from './chat.js';
import { chatOf, plainTurns, said } from './chatter.js';

const tools = JSON.stringify([
  { type: 'function', function: { name: 'look_up', description: 'Finds a row.' } },
]);
const requests: Request[] = [
  { budget: 2000 },
  { budget: 900, recall: { turns: [1, 7] } },
  { budget: 2000, tools, instructions: 'Be brief.' },
  { budget: 2000, tools, model: 'gpt-4' },
  {
    budget: 2000,
    tools,
    format: 'anthropic',
    model: 'claude-sonnet-4-6',
    documents: [{ id: 'a', text: 'Be brief.' }],
  },
];

describe('prompt caches', () => {
  it.each([0, 4000, 1_000_000])('of %d bytes keep to their bound and change no prompt', async (maxBytes) => {
    const chat = await chatOf(plainTurns(150).with(0, said('Never pay by cheque.')));
    const caches = new PromptCaches(maxBytes);
    for (const request of [...requests, ...requests]) {
      chat.caches = new PromptCaches();
      const { selection, rendered } = chat.prompt(request);
      chat.caches = caches;
      expect(chat.prompt(request)).toMatchObject({ selection, rendered });
      expect(caches.texts.calculatedSize).toBeLessThanOrEqual(maxBytes);
      await chat.say('And then?').compact();
    }
  });

  it('hold no text once they are cleared', async () => {
    const chat = await chatOf(plainTurns(150));
    const caches = (chat.caches = new PromptCaches());
    chat.prompt({ budget: 2000, tools });
    const summaries = [...chat.contents.values()].filter((content) => content.kind === 'summary');
    const holding = () => [
      caches.texts.size > 0,
      summaries.some((summary) => caches.of(summary).note !== undefined),
      summaries.some((summary) => caches.of(summary).covers.length > 0),
    ];
    expect(holding()).toEqual([true, true, true]);
    caches.clear();
    expect(holding()).toEqual([false, false, false]);
  });
});
