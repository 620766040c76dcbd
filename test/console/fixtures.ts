import { afterAll, beforeAll } from 'vitest';
import type { ConversationHandle } from '#client';
import { exchanges, faultySummaries, question } from '../../apps/cli/src/demo/script.js';
import { TestServer, type TestServerOptions } from '../support/server.js';

/** One server for the file. */
export function useServer(options: TestServerOptions = {}) {
  let server: TestServer;
  beforeAll(async () => void (server = await TestServer.start(options)));
  afterAll(() => server.close());
  return {
    get current() {
      return server;
    },
    get url() {
      return server.url;
    },
    chat: (conversationId: string) => server.client.conversation(conversationId),
  };
}

export const exchange = (asked: string, answered: string) => [
  { role: 'user', content: asked },
  { role: 'assistant', content: answered },
];

/** A rolling chain from turn 1: each summary is built on the one before. */
export async function publishChain(
  chat: ConversationHandle,
  links: readonly { lastTurn: number; text: string }[],
) {
  const { historyRevision } = await chat.getConversation();
  const chain: { summaryId: string; summaryRevision: number }[] = [];
  for (const link of links) {
    const { summaryId, summaryRevision } = await chat.publishSummary({
      ...link,
      firstTurn: 1,
      inputs: chain.slice(-1),
      sourceHistoryRevision: historyRevision,
      summarizerVersion: 'careless-v1',
    });
    chain.push({ summaryId, summaryRevision });
  }
  return chain.map(({ summaryId }) => summaryId);
}

/** The deployment story, up to the prompt that lacks the rule. */
export async function loseTheRule(chat: ConversationHandle) {
  await chat.putConversation({
    instructions: 'You are a release assistant.',
    settings: { autoSummarize: false, strategy: 'summary', keepTurns: 2, budget: 600 },
  });
  await chat.appendMessages({
    messages: exchanges.flatMap(([asked, answered]) => exchange(asked, answered)),
  });
  const summaryIds = await publishChain(chat, faultySummaries);
  const prompt = await chat.buildContext({ append: { messages: [{ role: 'user', content: question }] } });
  return { summaryIds, receiptId: prompt.receipt.receiptId!, faultyRevision: prompt.receipt.revision };
}

/** Turn n says "Line n." */
export async function appendLines(chat: ConversationHandle, first: number, last: number) {
  for (let from = first; from <= last; from += 10_000) {
    const length = Math.min(10_000, last - from + 1);
    const messages = Array.from({ length }, (_, index) => ({
      role: 'user',
      content: `Line ${from + index}.`,
    }));
    await chat.appendMessages({ messages });
  }
}

/** A conversation of `userId` that shares memories, with one turn for each text. */
export async function sayAs(chat: ConversationHandle, userId: string, ...texts: string[]) {
  await chat.putConversation({ userId, settings: { userMemory: true } });
  await chat.appendMessages({ messages: texts.flatMap((text) => exchange(text, 'Noted.')) });
  await chat.compact({ wait: true });
}
