import { afterAll, beforeAll, describe } from 'vitest';
import type { ConversationHandle } from '#client';
import { TestServer } from '../support/server.js';
import { forRules, type StoreKind, storeKinds } from '../support/stores.js';

export const rule = 'Production needs approval.';
export const opening = `Deploy to staging. ${rule}`;

export const user = (content: unknown) => ({ role: 'user', content });
export const assistant = (content: unknown) => ({ role: 'assistant', content });
export const call = (id: string, args: object = {}) => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ id, type: 'function', function: { name: 'look_up', arguments: JSON.stringify(args) } }],
});
export const result = (id: string, content: string) => ({ role: 'tool', tool_call_id: id, content });

const topics = ['the harbour', 'old maps', 'bread', 'the night train', 'bees', 'a piano', 'glaciers'];

/** Turns with no rule in them, numbered from `first`. */
export function chatter(turns: number, first = 1) {
  return Array.from({ length: turns }, (_, index) => first + index).flatMap((turn) => [
    user(`Question ${turn}: what else is known about ${topics[turn % topics.length]} in this region?`),
    assistant(
      `Answer ${turn}: the records from year ${1700 + turn} describe it at length, with a few drawings.`,
    ),
  ]);
}

export interface Suite {
  readonly server: TestServer;
  /** A conversation that no other test uses. */
  chat(): ConversationHandle;
}

/** For cases whose outcome rests on the store: commits, races, restarts, erased keys, followers, leases, projections. */
export function onEveryStore(name: string, tests: (suite: Suite) => void) {
  onStores(storeKinds(), name, tests);
}

/** For cases that check a rule of the domain. See `forRules`. */
export function onOneStore(name: string, tests: (suite: Suite) => void) {
  onStores(forRules(storeKinds()), name, tests);
}

function onStores(kinds: StoreKind[], name: string, tests: (suite: Suite) => void) {
  describe.each(kinds)(`${name} on $name`, (store) => {
    let server: TestServer;
    let chats = 0;
    beforeAll(async () => {
      server = await TestServer.start({ store });
    });
    afterAll(() => server.close());
    tests({
      get server() {
        return server;
      },
      chat: () => handle(() => server, `chat-${++chats}`),
    });
  });
}

/** Follows its server through restarts, which change the port. */
export function handle(server: () => Pick<TestServer, 'client'>, conversationId: string) {
  return new Proxy({} as ConversationHandle, {
    get: (_, name: keyof ConversationHandle) => server().client.conversation(conversationId)[name],
  });
}

/** The rule in turn 1, then chatter, summarized into leaves of 4 turns and roll-ups of 2. */
export async function summarized(
  chat: ConversationHandle,
  turns = 33,
  first: object[] = [user(opening), assistant('Understood.')],
) {
  await chat.putConversation({ settings: { leafTurns: 4, rollUpInputs: 2, keepTurns: 2 } });
  await chat.appendMessages({ messages: [...first, ...chatter(turns - 1, 2)] });
  const { summaries } = await chat.compact({ wait: true });
  const over = (turn: number) =>
    summaries.filter(({ firstTurn, lastTurn }) => firstTurn <= turn && turn <= lastTurn);
  return { summaries, over };
}

/** A client's summary of turns 1 to 12 that lacks the rule, and two links of a chain that build on it. */
export async function faultyChain(chat: ConversationHandle) {
  await chat.putConversation({ settings: { autoSummarize: false, keepTurns: 2 } });
  const { historyRevision } = await chat.appendMessages({
    messages: [user(opening), assistant('Understood.'), ...chatter(39, 2)],
  });
  const chain = [];
  for (const [lastTurn, text] of [
    [12, 'The user wants a deployment.'],
    [24, 'The user wants a deployment, and asked about maps.'],
    [36, 'The user wants a deployment, and asked about maps and bees.'],
  ] as const) {
    const inputs = chain.slice(-1).map(({ summaryId, summaryRevision }) => ({ summaryId, summaryRevision }));
    chain.push(
      await chat.publishSummary({
        firstTurn: 1,
        lastTurn,
        sourceHistoryRevision: historyRevision,
        text,
        summarizerVersion: 'app-v1',
        inputs,
      }),
    );
  }
  return chain;
}

export async function promptText(chat: ConversationHandle, request: object = {}) {
  return JSON.stringify((await chat.buildContext({ budget: 600, ...request })).messages);
}

export async function storedMessages(chat: ConversationHandle, request: object = {}) {
  const messages = [];
  for await (const turn of chat.all('listTurns', request))
    messages.push(...turn.messages.map(({ message }) => message));
  return messages;
}

export const idsOf = (summaries: readonly { summaryId: string }[]) =>
  summaries.map(({ summaryId }) => summaryId);

/** An agent's calls `c1`, `c2` and so on. With `leafTokens` at 100, two of them fill a span. */
export function toolCalls(first: number, last = first, outcome = (n: number) => `Checked part ${n}.`) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index).flatMap((n) => [
    call(`c${n}`, { path: `src/part-${n}.ts` }),
    result(`c${n}`, `${outcome(n)}\n${'One more row of output.\n'.repeat(16)}`),
  ]);
}
