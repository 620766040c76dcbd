import { expect } from 'vitest';
import type { ErrorCode } from '#contracts';
import { type Message, parseMessage } from '#messages';
import type { EventData, EventType, Proposed, Recorded } from '../events.js';
import { evolve } from '../fold/evolve.js';
import { type ConversationState, initialState } from '../state/state.js';

/** A literal event, or a command that decides on events. */
export type Step = Proposed | ((past: Past) => Proposed | readonly Proposed[]);

/** The type of an event, the fields of its data that matter to the case, and its content, parsed. */
type Expected = {
  [Type in EventType]: { type: Type; content?: unknown } & Partial<EventData<Type>>;
}[EventType];

/** A conversation so far. Its events have the revisions 1, 2, 3 and so on, and its ids read like `sum_t_9`. */
export class Past {
  readonly state: ConversationState = initialState();
  readonly events: Proposed<Recorded>[] = [];
  now = 0;

  constructor(steps: readonly Step[]) {
    this.state.head.tag = 't';
    for (const step of steps) this.run(step);
  }

  run(step: Step): Proposed[] {
    const decided = [typeof step === 'function' ? step(this) : step].flat();
    for (const proposed of decided) {
      const event = { ...proposed, revision: this.events.length + 1, recordedAt: this.now, actor: 'test' };
      this.events.push(event);
      evolve(this.state, event);
    }
    return decided;
  }

  /** As a reader gets it: masked, or undefined once it is erased. */
  contentOf(revision: number): string | undefined {
    const holder = this.state.erasures.holderOf(revision);
    return holder === undefined ? undefined : this.events[holder - 1]?.content;
  }

  /** Every version of a message that can still be read, by revision. */
  get messages(): Map<number, Message> {
    const messages = new Map<number, Message>();
    for (const { data, revision } of this.events) {
      const json = this.contentOf(revision);
      if ('format' in data && json) messages.set(revision, parseMessage(data.format, json));
    }
    return messages;
  }
}

export function given(...steps: Step[]) {
  return {
    when(step: Step) {
      const past = new Past(steps);
      return {
        /** Exactly these events, in this order. Returns the state after them. */
        thenEvents(...expected: Expected[]): ConversationState {
          const events = past.run(step).map(({ type, data, content }) => ({
            type,
            ...data,
            content: content && JSON.parse(content),
          }));
          expect(events).toMatchObject(expected);
          return past.state;
        },
        thenNothing(): void {
          expect(past.run(step)).toEqual([]);
        },
        thenRefused(code: ErrorCode, words: string): void {
          const refusal = expect.objectContaining({ code, message: expect.stringContaining(words) });
          expect(() => past.run(step)).toThrow(refusal);
        },
      };
    },
  };
}
