import { Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { CommandBus, CommandHandler, EventBus, EventsHandler, ofType } from '@nestjs/cqrs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { operationGroups, operations, scopes } from '#contracts';
import { openStore } from '#store';
import { createSummarizer } from '#summarizer';
import { BackgroundFailed, EventsCommitted, Memory, Projector, WorkCommand, Worker } from '../core/index.js';
import { MemoryModule } from './memory.module.js';

const soon = { timeout: 30_000, interval: 20 };

/** An instance with these providers beside its own. */
async function instanceWith(...providers: Type[]) {
  const store = await openStore({ database: ':memory:' });
  class Host {}
  const memory = MemoryModule.register({ store, summarizer: createSummarizer({ kind: 'extractive' }) });
  Module({ imports: [memory], providers })(Host);
  const app = await NestFactory.createApplicationContext(Host, { logger: false });
  onTestFinished(() => app.close().then(() => store.close()));
  const context = { caller: { tenant: 'default', actor: 'test', scopes } };
  const append = (fields = {}) => {
    const request = { conversationId: 'chat', messages: [{ role: 'user', content: 'A secret.' }], ...fields };
    return app.get(Memory).execute('appendMessages', request, context);
  };
  const remove = () => app.get(Memory).execute('deleteConversation', { conversationId: 'chat' }, context);
  return { app, append, remove };
}

it('has a handler for every operation but those on keys', async () => {
  const { app } = await instanceWith();
  const context = { caller: { tenant: 'default', actor: 'test', scopes } };
  const memory = app.get(Memory);
  const unserved = Object.keys(operations).filter((name) => !memory.serves(name as never));
  expect(unserved).toEqual(Object.keys(operationGroups.Keys));
  expect(await memory.execute('getSettings', {}, context)).toHaveProperty('strategy');
});

it('starts its background work only once the buses know the handlers', async () => {
  const published = vi.spyOn(EventBus.prototype, 'publish');
  const sent = vi.spyOn(CommandBus.prototype, 'execute');
  await (await instanceWith()).append();
  expect(sent.mock.calls.map(([command]) => command.constructor.name)).toContain('ResumeUserErasures');
  expect(published.mock.calls.filter(([event]) => event instanceof BackgroundFailed)).toEqual([]);
});

it('publishes each commit once, without its text', async () => {
  const { app, append } = await instanceWith();
  const heard: EventsCommitted[] = [];
  app
    .get(EventBus)
    .pipe(ofType(EventsCommitted))
    .subscribe((commit) => heard.push(commit));
  await append({ idempotencyKey: 'once' });
  await append({ idempotencyKey: 'once' });
  expect(heard.map(({ events }) => events.map(({ type }) => type))).toEqual([
    ['ConversationStarted', 'MessageAppended'],
  ]);
  expect(JSON.stringify(heard)).not.toContain('secret');
});

it('answers a write though a subscriber fails', async () => {
  const handle = vi.fn<() => void>(() => {
    throw new Error('The subscriber is broken.');
  });
  class Broken {
    handle = handle;
  }
  EventsHandler(EventsCommitted)(Broken);
  const { append } = await instanceWith(Broken);
  expect(await append()).toMatchObject({ lastTurn: 1 });
  expect(handle).toHaveBeenCalledOnce();
});

it('runs the projection and the due work of a capability that it does not know', async () => {
  const followed: string[] = [];
  const counted: number[] = [];
  class CountTurns extends WorkCommand {}
  class CountTurnsHandler {
    execute = async ({ step }: CountTurns) => (
      counted.push(step.conversation.state.head.latestTurn),
      'worked'
    );
  }
  CommandHandler(CountTurns)(CountTurnsHandler);
  const { app, append } = await instanceWith(CountTurnsHandler);
  app.get(Projector).register({
    follows: 'events',
    project: async (_store, _streams, events) => (followed.push(...events.map(({ type }) => type)), []),
  });
  app.get(Worker).register({
    lane: 'model',
    next: (step) =>
      counted.includes(step.conversation.state.head.latestTurn)
        ? undefined
        : { dueAt: step.now, command: new CountTurns(step) },
  });

  await append();
  await vi.waitFor(() => expect(counted).toEqual([1]), soon);
  await append();
  await vi.waitFor(() => expect(counted).toEqual([1, 2]), soon);
  await vi.waitFor(
    () => expect(followed).toEqual(['ConversationStarted', 'MessageAppended', 'MessageAppended']),
    soon,
  );
});

it('asks for no more work in a conversation that was deleted during the step', async () => {
  const askedOfDeleted = vi.fn<() => undefined>();
  let isDeleted = false;
  class DeleteChat extends WorkCommand {}
  class DeleteChatHandler {
    async execute() {
      await remove();
      isDeleted = true;
      return 'idle';
    }
  }
  CommandHandler(DeleteChat)(DeleteChatHandler);
  const { app, append, remove } = await instanceWith(DeleteChatHandler);
  const worker = app.get(Worker);
  worker.register({ lane: 'model', next: (step) => ({ dueAt: step.now, command: new DeleteChat(step) }) });
  worker.register({
    lane: 'model',
    next: (step) => (step.conversation.exists ? undefined : askedOfDeleted()),
  });

  await append();
  await vi.waitFor(() => expect(isDeleted).toBe(true), soon);
  await worker.stop();
  expect(askedOfDeleted).not.toHaveBeenCalled();
});
