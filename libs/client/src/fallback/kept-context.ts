import type { Format, JsonObject } from '#contracts';
import { callsOf, copyOf, roleOf, textOf } from '../message-shape.js';
import {
  type BuiltPrompt,
  type Entry,
  type PromptTraits,
  type PromptUse,
  readPrompt,
} from './read-prompt.js';

/** How a write changes the conversation. */
export interface Change {
  readonly format: Format;
  readonly messages: readonly JsonObject[];
  /** The messages are the app's whole history. */
  readonly isWhole?: boolean | undefined;
  /** They end with a reply that failed, which a retry replaces. */
  readonly hasFailed?: boolean | undefined;
  /** How many of them repeat the messages of the open turn. */
  readonly countRepeated?:
    ((openTurn: readonly JsonObject[], messages: readonly JsonObject[]) => number) | undefined;
}

/** What this process knows of a conversation: the last prompt that Turnlog built, and the messages since. */
export class KeptContext {
  entries: Entry[] = [];
  /** Undefined where it did not begin with a prompt. */
  prompt: PromptTraits | undefined;
  chars = 0;
  /** The latest turn as the SDK wrote it. A prompt may have shortened it, or changed its ids. */
  #openTurn: JsonObject[] = [];

  constructor(
    readonly format: Format,
    /** When the oldest text in it was kept. */
    readonly since = Date.now(),
  ) {}

  static ofPrompt(
    format: Format,
    prompt: BuiltPrompt,
    use: PromptUse,
    before: KeptContext | undefined,
  ): KeptContext {
    const kept = new KeptContext(format);
    ({ entries: kept.entries, traits: kept.prompt } = readPrompt(prompt, use));
    const own = kept.entries.flatMap(({ message, note }) => (note && note !== 'opening' ? [] : [message]));
    // Any older copy of the turn is dropped when the history changes in another way than by this process's writes.
    kept.#openTurn =
      before?.format === format && before.#openTurn.length > 0 ? before.#openTurn : latestTurn(own);
    kept.chars = JSON.stringify([kept.entries, kept.#openTurn]).length;
    return kept;
  }

  /** An adapter may change its format in mid-conversation. Only text is spelled alike in all, so the rest goes. */
  in(format: Format): KeptContext {
    if (format === this.format) return this;
    const plain = (message: JsonObject): JsonObject[] => {
      const [role, content] = [roleOf(message), textOf(message)];
      return role === 'tool' || content === '' || callsOf(message).length > 0 ? [] : [{ role, content }];
    };
    const other = new KeptContext(format, this.since);
    other.entries = this.entries.flatMap(({ message, note }) =>
      plain(message).map((copy) => ({ message: copy, note })),
    );
    other.#openTurn = this.#openTurn.flatMap(plain);
    other.prompt = this.prompt && { ...this.prompt, providerOptions: undefined };
    other.chars = this.chars;
    return other;
  }

  get lastMessage(): JsonObject | undefined {
    return this.#openTurn.at(-1);
  }

  /** Those of a change's messages that the conversation does not have yet. */
  newMessagesOf({ messages, isWhole, countRepeated }: Change): JsonObject[] {
    if (!isWhole) return messages.slice(countRepeated?.(this.#openTurn, messages) ?? 0);
    return messages.slice(messages.findLastIndex((message) => roleOf(message) === 'assistant') + 1);
  }

  apply(change: Change): void {
    if (change.isWhole) return this.#replaceHistory(copyOf([...change.messages]));
    const added = copyOf(this.newMessagesOf(change));
    while (change.hasFailed && added.length > 0 && roleOf(added.at(-1)!) === 'assistant') added.pop();
    // Questions that got no reply stay together, since an app may send them all again with the next.
    const hasReply = this.#openTurn.some((message) => roleOf(message) !== 'user');
    const opensTurn = hasReply && added.some((message) => roleOf(message) === 'user');
    this.#openTurn = opensTurn ? added : this.#openTurn.concat(added);
    this.entries = this.entries.concat(added.map((message) => ({ message })));
    this.chars += JSON.stringify(added).length;
  }

  #replaceHistory(history: JsonObject[]): void {
    const firstOwn = this.entries.findIndex(({ message, note }) => !note && roleOf(message) !== 'system');
    const opening = firstOwn < 0 ? this.entries : this.entries.slice(0, firstOwn);
    this.entries = opening.concat(history.map((message) => ({ message })));
    this.#openTurn = latestTurn(history);
    this.chars = JSON.stringify(this.entries).length;
  }
}

function latestTurn(messages: readonly JsonObject[]): JsonObject[] {
  const question = messages.findLastIndex((message) => roleOf(message) === 'user');
  return messages.slice(Math.max(0, question));
}
