import { expect, it } from 'vitest';
import type { SummaryContent } from '#conversation';
import { startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';
import { chatter } from './fixtures.js';

const said = { turn: 1, worth: 50 };
const rule = { quote: 'No nuts.', turn: 1, role: 'user', speaker: 'Melanie', date: '2026-03-01' } as const;
const content: SummaryContent = {
  text: 'A summary.',
  constraints: [
    { ...rule, weight: 90 },
    { quote: 'I promise.', turn: 1, role: 'assistant', weight: 70 },
  ],
  facts: ['I live in Lyon.', 'I paint.', 'Exit code 1.'],
  decisions: ['I will refund it.', 'I approve $900.'],
  openQuestions: ['Which day?'],
  proseDetails: [
    { ...said, role: 'user' },
    { ...said, role: 'user', speaker: 'Melanie' },
    { ...said, role: 'tool' },
    { ...said, role: 'assistant' },
    { ...said, role: 'assistant', required: true },
    { ...said, role: 'assistant' },
  ],
};

it("names who said a summary's lines, so that none passes for the user's", async () => {
  const summarizer = { version: 'scripted', definition: {}, summarize: async () => ({ content }) };
  const chat = (await startInstance(await freshStore(sqlite), { summarizer })).chat('chat');
  await chat.call('putConversation', { settings: { leafTurns: 1 } });
  await chat.append(chatter(2));
  const [summary] = (await chat.call('compact', { wait: true })).summaries;
  expect(summary.constraints).toEqual([
    { quote: 'No nuts.', turn: 1, speaker: 'Melanie' },
    { quote: 'I promise.', turn: 1, role: 'assistant' },
  ]);
  expect(summary).toMatchObject({
    facts: ['I live in Lyon.', 'Melanie: I paint.', 'Tool: Exit code 1.'],
    decisions: ['Assistant: I will refund it.', 'I approve $900.'],
    openQuestions: ['Assistant: Which day?'],
  });
});
