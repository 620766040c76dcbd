import { Inject, Injectable, Logger, Module, type ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  AggregateRoot,
  CommandBus,
  CommandHandler,
  CqrsModule,
  EventBus,
  EventsHandler,
  ofType,
  Publishable,
  Saga,
  UnhandledExceptionBus,
} from '@nestjs/cqrs';
import { map, type Observable } from 'rxjs';
import { EmbeddedTurnlog, EventsCommitted, Turnlog, TurnlogModule } from 'turnlog/nest';
import { expect, it, onTestFinished, vi } from 'vitest';
import { user } from '../e2e/fixtures.js';
import { freshStore, open, patiently } from './fixtures.js';

const database = ':memory:';
const hello = { conversationId: 'chat', messages: [user('Hello.')] };

async function startApp(metadata: ModuleMetadata) {
  @Module(metadata)
  class App {}
  const app = await NestFactory.createApplicationContext(App, { logger: false, abortOnError: false });
  onTestFinished(() => app.close());
  return app;
}

@EventsHandler(EventsCommitted)
class Listener {
  readonly heard: string[] = [];

  handle({ conversationId, events }: EventsCommitted) {
    this.heard.push(...events.map(({ type }) => `${conversationId} ${type}`));
  }
}

@Injectable()
class Greeter {
  constructor(@Inject(Turnlog) readonly turnlog: Turnlog) {}

  onModuleInit() {
    return this.turnlog.appendMessages(hello);
  }

  onModuleDestroy() {
    return this.turnlog.addPin({ conversationId: 'chat', text: 'Goodbye.' });
  }
}

@Module({ providers: [Greeter] })
class Feature {}

it.each([
  ['CqrsModule.forRoot()', () => [CqrsModule.forRoot()]],
  ['a plain CqrsModule', () => [CqrsModule]],
  ['both', () => [CqrsModule, CqrsModule.forRoot()]],
])('gives each commit once to the handlers of %s, from the start of the app on', async (_, cqrs) => {
  const app = await startApp({
    imports: [TurnlogModule.forRoot({ database }), ...cqrs(), Feature],
    providers: [Listener],
  });
  await app.get(Turnlog).addPin({ conversationId: 'chat', text: 'Be brief.' });
  expect(app.get(Listener).heard).toEqual([
    'chat ConversationStarted',
    'chat MessageAppended',
    'chat PinAdded',
  ]);
});

it('takes its options from a factory, needs no CqrsModule, and closes after the hooks of the app', async () => {
  const store = await freshStore();
  @Module({ providers: [{ provide: 'settings', useValue: store }], exports: ['settings'] })
  class Settings {}
  const turnlog = TurnlogModule.forRootAsync({
    imports: [Settings],
    inject: ['settings'],
    useFactory: async (settings) => settings,
  });
  @Module({ imports: [Feature, turnlog] })
  class App {}
  const app = await NestFactory.createApplicationContext(App, { logger: false });
  const client = app.get(EmbeddedTurnlog);
  expect(app.get(Greeter).turnlog).toBe(client);
  await app.close();
  await expect(client.getSettings()).rejects.toMatchObject({ code: 'closed' });
  expect((await (await open(store)).listPins({ conversationId: 'chat' })).pins).toHaveLength(1);
});

it("leaves the app's buses and aggregates to the app, whose sagas can call Turnlog", async () => {
  class PinRule {
    constructor(readonly conversationId: string) {}
  }
  @CommandHandler(PinRule)
  class PinRuleHandler {
    constructor(@Inject(Turnlog) private readonly turnlog: Turnlog) {}
    execute({ conversationId }: PinRule) {
      return this.turnlog.addPin({ conversationId, text: 'Be brief.', idempotencyKey: 'rule' });
    }
  }
  @Injectable()
  class Sagas {
    @Saga()
    onCommit(events: Observable<unknown>) {
      return events.pipe(
        ofType(EventsCommitted),
        map(({ conversationId }) => new PinRule(conversationId)),
      );
    }
  }
  @Publishable()
  class Order extends AggregateRoot {}
  class OrderPlaced {}

  const app = await startApp({
    imports: [TurnlogModule.forRoot({ database }), CqrsModule.forRoot()],
    providers: [PinRuleHandler, Sagas],
  });
  const seen = new Set<string>();
  for (const bus of [app.get(EventBus), app.get(CommandBus)] as Observable<object>[])
    bus.subscribe((message) => seen.add(message.constructor.name));
  new Order().publish(new OrderPlaced());
  const chat = app.get(Turnlog).conversation('chat');
  await chat.buildContext({ budget: 500, append: { messages: hello.messages } });
  await vi.waitFor(async () => expect((await chat.listPins()).pins).toHaveLength(1), patiently);
  expect(seen).toEqual(new Set(['OrderPlaced', 'EventsCommitted', 'PinRule']));
});

it('answers a write though a handler fails', async () => {
  @EventsHandler(EventsCommitted)
  class Broken {
    handle() {
      throw new Error('The handler is broken.');
    }
  }
  const app = await startApp({
    imports: [CqrsModule.forRoot(), TurnlogModule.forRoot({ database })],
    providers: [Broken],
  });
  const failures: unknown[] = [];
  app.get(UnhandledExceptionBus).subscribe((failure) => failures.push(failure.exception));
  expect(await app.get(Turnlog).appendMessages(hello)).toMatchObject({ lastTurn: 1 });
  expect(failures).toEqual([new Error('The handler is broken.')]);
});

it("writes a failure in the background to the app's log", async () => {
  const logged = vi.spyOn(Logger.prototype, 'error');
  const eventPublisher = { publish: () => Promise.reject(new RangeError('The broker is down.')) };
  const app = await startApp({
    imports: [CqrsModule.forRoot({ eventPublisher }), TurnlogModule.forRoot({ database })],
  });
  await app.get(Turnlog).appendMessages(hello);
  await vi.waitFor(
    () => expect(logged.mock.calls).toEqual([['The onCommit listener failed: RangeError']]),
    patiently,
  );
});

it('needs no options', async () => {
  vi.stubEnv('TURNLOG_DATABASE', database);
  onTestFinished(() => void vi.unstubAllEnvs());
  const app = await startApp({ imports: [TurnlogModule.forRoot()] });
  expect(await app.get(Turnlog).appendMessages(hello)).toMatchObject({ lastTurn: 1 });
});

it('calls an onCommit that it is given', async () => {
  const onCommit = vi.fn<() => void>();
  const app = await startApp({ imports: [TurnlogModule.forRoot({ database, onCommit })] });
  await app.get(Turnlog).appendMessages(hello);
  expect(onCommit).toHaveBeenCalledOnce();
});

it('stops the app from starting on a bad option', async () => {
  await expect(startApp({ imports: [TurnlogModule.forRoot({ database: 'mysql://db' })] })).rejects.toThrow(
    /^database: /,
  );
});
