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

function messageOf({ role, text, calls, name }: Turn[number]) {
  const call = { id: 'call', type: 'function', function: { name: 'look_up', arguments: '{}' } };
  return {
    role,
    content: text,
    name,
    ...(role === 'tool' && { tool_call_id: call.id }),
    ...(calls && { tool_calls: [call] }),
  };
}

interface Summarized {
  /** The summary of turn 1 that covers the most turns. */
  readonly top: ResponseOf<'compact'>['summaries'][number];
  readonly summaries: ResponseOf<'compact'>['summaries'];
  /** The text of the next prompt. */
  readonly prompt: (budget: number, query?: string) => Promise<string>;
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
    // A turn that says when it was sent starts a new append.
    const starts = turns.flatMap((turn, index) => (index === 0 || turn[0]?.sentAt ? index : []));
    for (const [place, start] of starts.entries()) {
      const messages = turns
        .slice(start, starts[place + 1])
        .flat()
        .map(messageOf);
      const sentAt = turns[start]![0]?.sentAt ?? '2026-01-01T12:00:00Z';
      await memory.execute('appendMessages', { conversationId, messages, sentAt }, context);
    }
    const { summaries, ...work } = await memory.execute('compact', { conversationId, wait: true }, context);
    expect(work).toMatchObject({ done: true, failures: [] });
    return await read({
      top: summaries.findLast(({ firstTurn }) => firstTurn === 1)!,
      summaries,
      async prompt(budget, query) {
        const request = { conversationId, budget, query, record: false };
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
