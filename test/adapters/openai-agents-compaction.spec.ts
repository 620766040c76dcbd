import {
  Agent,
  OpenAIProvider,
  OpenAIResponsesCompactionSession,
  Runner,
  type Session,
  setTracingDisabled,
} from '@openai/agents';
import OpenAI from 'openai';
import { TurnlogSession } from 'turnlog/openai-agents';
import { expect, it } from 'vitest';
import { rule, useAdapterWorld } from './fixtures.js';

setTracingDisabled(true);

const world = useAdapterWorld();
const agent = new Agent({ name: 'Guide', model: 'gpt-4o' });
const connection = () => ({ apiKey: 'none', baseURL: world.model.baseUrl });
const lastInput = (): any[] => world.model.requests.at(-1)!.input;

async function ask(question: string, session: Session, stream = false, options = {}) {
  const runner = new Runner({ modelProvider: new OpenAIProvider(connection()) });
  if (!stream) return runner.run(agent, question, { session, ...options });
  const result = await runner.run(agent, question, { session, stream, ...options });
  for await (const _ of result);
  return result.completed;
}

it.each([false, true])('keeps every turn when the server compacts, with stream: %s', async (stream) => {
  const session = new TurnlogSession(world.options);
  await ask('One.', session, stream);
  await world.chat.addPin({ text: rule });
  world.model.next({ text: 'Compacted.', compacts: true });
  await ask('Two.', session, stream);
  await ask('Three.', session, stream);

  // From 0.14.3 the runner does not show a session the input that a compaction stands for.
  expect((await world.transcript()).filter((line) => line !== 'user: Two.')).toEqual([
    'user: One.',
    'assistant: OK.',
    'assistant: Compacted.',
    'user: Three.',
    'assistant: OK.',
  ]);
  const { receipts } = await world.chat.listReceipts();
  const compacted = (await world.stored()).find(({ message }) => message.content === 'Compacted.');
  expect(compacted?.receiptId).toBe(receipts[1]?.receiptId);
  // Earlier versions save the input and not the compaction item. Either way, the model has the question.
  const hasQuestion = (await world.transcript()).includes('user: Two.');
  expect(JSON.stringify(hasQuestion ? lastInput() : lastInput()[0])).toMatch(/"Two\."|"compacted-\d+"/);
  expect(JSON.stringify(lastInput())).toContain(rule);

  await session.clearSession();
  expect(await world.transcript()).toEqual([]);
});

it.each([false, true])(
  'keeps the question of a compacted run with noteInput, with stream: %s',
  async (stream) => {
    const session = new TurnlogSession(world.options);
    world.model.next({ text: 'OK.' }, { text: 'OK.', compacts: true }, { text: 'OK.', compacts: true });
    for (const _ of [1, 2, 3, 4])
      await ask('yes', session, stream, { sessionInputCallback: session.noteInput });
    expect(await world.transcript()).toEqual([1, 2, 3, 4].flatMap(() => ['user: yes', 'assistant: OK.']));
  },
);

it("keeps every turn under the SDK's compacting session, which can still be cleared", async () => {
  const session = new TurnlogSession(world.options).compactedBy(
    (underlyingSession) =>
      new OpenAIResponsesCompactionSession({
        underlyingSession,
        client: new OpenAI(connection()) as any,
        shouldTriggerCompaction: () => false,
      }),
  );
  await ask('yes', session);
  world.model.next({ text: 'A copy.', compacts: true });
  await session.runCompaction({ force: true, compactionMode: 'input' });
  await ask('yes', session);
  expect(await world.transcript()).toEqual(['user: yes', 'assistant: OK.', 'user: yes', 'assistant: OK.']);
  expect(lastInput()[0]).toMatchObject({ type: 'compaction' });

  world.model.next({ text: 'Compacted.', compacts: true });
  await ask('More.', session);
  expect((await world.transcript()).filter((line) => line !== 'user: More.')).toHaveLength(5);

  let cleared: Promise<void> | undefined;
  world.model.next({ compacts: true, meanwhile: async () => void (cleared = session.clearSession()) });
  await session.runCompaction({ force: true, compactionMode: 'input' });
  await cleared;
  expect((await world.chat.listTurns()).turns).toEqual([]);
});
