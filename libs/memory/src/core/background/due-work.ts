import { Command } from '@nestjs/cqrs';
import type { Settings } from '#contracts';
import type { Lane } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import type { Ports } from '../ports/ports.js';

/** The actor of the events that no caller asked for. */
export const systemActor = 'system';

/** What a worker knows as it takes one step in a conversation. */
export interface WorkStep {
  readonly conversation: Conversation;
  readonly settings: Settings;
  readonly now: number;
  /** The lane whose lease the worker holds. */
  readonly lane: Lane;
  /** What earlier steps in this lane noted. It is stored with the lease, and may be lost. */
  readonly memo: Record<string, unknown>;
  /** Aborts when the lease is lost or the server stops. */
  readonly signal: AbortSignal;
}

/** After `idle` or `failed` the worker goes on to the next kind of work. It tries a failed one again later. */
export type StepResult = 'worked' | 'idle' | 'failed';

/** One bounded step of background work. Its handler starts in the tick in which the work was found due. */
export abstract class WorkCommand extends Command<StepResult> {
  constructor(readonly step: WorkStep) {
    super();
  }
}

export interface NextWork {
  /** Absent if nothing will be due unless the conversation changes. */
  readonly dueAt?: number;
  /** Sent if `dueAt` has come. */
  readonly command?: WorkCommand;
  /** Fields of the memo to replace. */
  readonly memo?: Readonly<Record<string, unknown>>;
}

/** One kind of background work. What is due follows from the state, so a crash loses none of it. */
export interface DueWork {
  /** Work that may call a model, and so may hang, goes in `model`. */
  readonly lane: Lane;
  next(step: WorkStep): NextWork | undefined;
  /** For model work where only the store knows if it is due. False keeps the conversation out of that lane's queue. */
  mayBeNeeded?(ports: Ports, conversation: Conversation): Promise<boolean>;
}

/** Work that belongs to no one conversation. Every instance with workers sends the command at this interval. */
export interface PeriodicWork {
  /** Names it in the log and the metrics when it fails. */
  readonly during: string;
  readonly everyMs: number;
  /** Answers the jobs that go on after it. They never reject, and answer false if they were stopped, as by `signal`. */
  readonly command: (signal: AbortSignal) => Command<Promise<boolean>[]>;
}
