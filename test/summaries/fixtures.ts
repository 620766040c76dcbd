import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { type ResponseOf, scopes } from '#contracts';
import { openMemory } from '#memory';
import { openStore } from '#store';
import type { Summarizer } from '#summarizer';
import { extractive, type Turn } from '../../libs/summarizer/src/testing/tasks.js';

const context = { caller: { tenant: 'default', actor: 'test', scopes } };
const conversationId = 'chat';

/** The same task always gives the same summary, and conversations that differ in one turn share most tasks. */
const answers = new Map<string, Awaited<ReturnType<Summarizer['summarize']>>>();
const cachedExtractive: Summarizer = {
  ...extractive,
  async summarize(task, signal) {
    const key = createHash('sha256').update(JSON.stringify(task)).digest('base64');
    if (!answers.has(key)) answers.set(key, await extractive.summarize(task, signal));
    return answers.get(key)!;
  },
};

function messageOf({ role, text, calls }: Turn[number]) {
  const call = { id: 'call', type: 'function', function: { name: 'look_up', arguments: '{}' } };
  return {
    role,
    content: text,
    ...(role === 'tool' && { tool_call_id: call.id }),
    ...(calls && { tool_calls: [call] }),
  };
}

interface Summarized {
  /** The summary of turn 1 that covers the most turns. */
  readonly top: ResponseOf<'compact'>['summaries'][number];
  /** The text of the next prompt. */
  readonly prompt: (budget: number) => Promise<string>;
}

/** Gives the turns to a Turnlog with the default settings, and reads from it once all due summaries are made. */
export async function withSummarized<Result>(
  turns: readonly Turn[],
  read: (summarized: Summarized) => Promise<Result>,
  summarizer = cachedExtractive,
) {
  const store = await openStore({ database: ':memory:' });
  const opened = await openMemory({ store, summarizer, workers: 0 });
  const { memory } = opened;
  try {
    await memory.execute(
      'appendMessages',
      { conversationId, messages: turns.flat().map(messageOf) },
      context,
    );
    const { summaries, ...work } = await memory.execute('compact', { conversationId, wait: true }, context);
    expect(work).toMatchObject({ done: true, failures: [] });
    return await read({
      top: summaries.findLast(({ firstTurn }) => firstTurn === 1)!,
      async prompt(budget) {
        const request = { conversationId, budget, record: false };
        const { messages } = await memory.execute('buildContext', request, context);
        return messages.map(({ text }) => JSON.parse(text).content ?? '').join('\n');
      },
    });
  } finally {
    await opened.close();
    await store.close();
  }
}

export function promptAfter(turns: readonly Turn[], budget: number) {
  return withSummarized(turns, ({ prompt }) => prompt(budget));
}
