import { type DynamicModule, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { handlers } from './api/handlers.js';
import { Background } from './background/background.js';
import { Projector } from './background/projector.js';
import { Steps } from './background/steps.js';
import { Waits } from './background/waits.js';
import { Worker } from './background/worker.js';
import { Commits } from './conversations/commits.js';
import { Conversations } from './conversations/conversations.js';
import { PastStates } from './conversations/past-states.js';
import { Deleter } from './erasure/delete-conversation.js';
import { UserErasures } from './erasure/user-erasures.js';
import { Catalog } from './profile/catalog.js';
import { TenantSettings } from './profile/tenant-settings.js';
import { Recall } from './recall/recall.js';
import { BlastRadius } from './receipts/blast-radius.js';
import { ReceiptLog } from './receipts/receipt-log.js';
import { ReceiptRecorder } from './receipts/receipt-recorder.js';
import { Repairer } from './repair/repair-summary.js';
import { Appender } from './turns/append-messages.js';
import { LatestTurn } from './turns/latest-turn.js';
import { Memory } from './memory.js';
import { type MemoryOptions, Ports } from './ports.js';

const services = [
  Background,
  Projector,
  Steps,
  Waits,
  Worker,
  Commits,
  Conversations,
  PastStates,
  Deleter,
  UserErasures,
  Catalog,
  TenantSettings,
  Recall,
  BlastRadius,
  ReceiptLog,
  ReceiptRecorder,
  Repairer,
  Appender,
  LatestTurn,
];

@Module({})
export class MemoryModule {
  /** Whoever opened the store closes it, after this module has stopped. */
  static register(options: MemoryOptions): DynamicModule {
    return {
      module: MemoryModule,
      global: true,
      imports: [CqrsModule.forRoot()],
      providers: [
        { provide: Ports, useValue: new Ports(options) },
        Memory,
        ...services,
        ...Object.values(handlers).map(([, handler]) => handler),
      ],
      exports: [Memory, LatestTurn, Ports, Background],
    };
  }
}

export interface OpenedMemory {
  readonly memory: Memory;
  /** Leaves the store open. */
  close(): Promise<void>;
}

/** The handlers with no transport in front of them. */
export async function openMemory(options: MemoryOptions): Promise<OpenedMemory> {
  const app = await NestFactory.createApplicationContext(MemoryModule.register(options), {
    logger: false,
    abortOnError: false,
  });
  return { memory: app.get(Memory), close: () => app.close() };
}
