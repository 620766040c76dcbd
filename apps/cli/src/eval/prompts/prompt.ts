import type { Strategy } from '#contracts';
import type { Message } from '#messages';
import { normalized } from './holds.js';

/** One way to ask for a prompt. */
export interface Setup {
  readonly strategy: Strategy;
  readonly budget: number;
  readonly query: boolean;
}

export function nameOf({ strategy, budget, query }: Setup): string {
  return `${strategy} at ${budget} tokens, ${query ? 'with' : 'without'} a query`;
}

export interface Prompt {
  /** As the server counts them. */
  readonly tokens: number;
  /** Instructions come first, also in a format that keeps them outside the messages. */
  readonly messages: readonly Message[];
  /** Whether its receipt names a memory of the user. */
  readonly hasMemories: boolean;
  /** In the provider's own format, to send to a model. */
  readonly input: { readonly messages: readonly unknown[]; readonly system?: unknown };
}

/** A replay meets the same messages in prompt after prompt. */
const texts = new WeakMap<Message, string>();

/** All the text of the messages, normalized. */
export function textOf(messages: readonly Message[]): string {
  const each = messages.map((message) => {
    if (!texts.has(message))
      texts.set(message, normalized(message.passages.map(({ text }) => text).join('\n')));
    return texts.get(message);
  });
  return each.join(' ');
}
