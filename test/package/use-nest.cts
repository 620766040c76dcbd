// Compiled and run by .ci/package in a CommonJS app whose Nest is not Turnlog's, and which has both packages.
import assert = require('node:assert/strict');
import { Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { CqrsModule, EventsHandler, type IEventHandler } from '@nestjs/cqrs';
import { AgentTools, Fallback, TurnlogError } from 'turnlog-client';
import { turnlogChat } from 'turnlog-client/ai-sdk';
import { EventsCommitted, Turnlog, TurnlogModule } from 'turnlog/nest';

@Injectable()
class Chats {
  constructor(readonly turnlog: Turnlog) {}
}

@EventsHandler(EventsCommitted)
class Listener implements IEventHandler<EventsCommitted> {
  readonly heard: string[] = [];

  handle({ conversationId }: EventsCommitted): void {
    this.heard.push(conversationId);
  }
}

@Module({
  imports: [
    CqrsModule.forRoot(),
    TurnlogModule.forRootAsync({ useFactory: () => ({ database: ':memory:' }) }),
  ],
  providers: [Chats, Listener],
})
class App {}

async function main(): Promise<void> {
  const app = await NestFactory.createApplicationContext(App, { logger: ['error'] });
  const { turnlog } = app.get(Chats);
  const conversationId = 'chat';
  await assert.rejects(turnlog.getConversation({ conversationId }), TurnlogError);

  const chat = turnlogChat({ turnlog, conversationId, budget: 500, fallback: new Fallback() });
  assert.deepEqual(await chat.load(), []);
  await chat.save([{ id: 'question', role: 'user', parts: [{ type: 'text', text: 'My locker is 4412.' }] }]);
  const { text } = await new AgentTools(turnlog, { conversationId }).run('memory_search', {
    query: 'locker',
  });
  assert.match(text, /4412/);
  assert.equal(app.get(Listener).heard[0], conversationId);
  await app.close();

  const { version } = require('@nestjs/core/package.json') as { version: string };
  console.log(`turnlog/nest works in Nest ${version}, beside turnlog-client.`);
}

void main();
