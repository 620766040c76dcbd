import type { Format, JsonObject } from '#contracts';
import type { Prompt } from '../calls.js';
import { copyOf, roleOf, textOf } from './message-shape.js';

/** What a message of a prompt is, where it is not one of the conversation's own. */
export type Note = 'pin' | 'summary' | 'document' | 'recalled' | 'attachment';

export interface Entry {
  readonly message: JsonObject;
  readonly note?: Note | undefined;
}

/** Turnlog sends its notes as user messages, each under a heading. */
const headings: readonly (readonly [Note, RegExp])[] = [
  ['pin', /^\[Pinned\]\n/],
  ['summary', /^\[(?:History: summary of |Memory: what is known |Left out: \d|Later corrections\])/],
  ['document', /^\[Document(?: [^\n]*)?\]\n/],
  ['recalled', /^\[Recalled from (?:earlier turns|the user's other conversations), by date/],
  ['attachment', /^\[From the tool result above:\]/],
];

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
  /** When the oldest text in it was kept. */
  readonly since = Date.now();
  entries: Entry[] = [];
  /** Undefined where it did not begin with a prompt. */
  prompt: { readonly budget: number; readonly providerOptions: Prompt['providerOptions'] } | undefined;
  chars = 0;
  /** The latest turn as the SDK wrote it. A prompt may have shortened it, or changed its ids. */
  #openTurn: JsonObject[] = [];

  constructor(readonly format: Format) {}

  /** With `hasOwnInstructions`, the opening system message came with the request, and holds for that call alone. */
  static ofPrompt(
    format: Format,
    prompt: Pick<Prompt, 'providerOptions' | 'receipt'> & { readonly messages: readonly object[] },
    { hasOwnInstructions, before }: { hasOwnInstructions: boolean; before: KeptContext | undefined },
  ): KeptContext {
    const messages = copyOf(prompt.messages) as JsonObject[];
    const kept = new KeptContext(format);
    kept.prompt = { budget: prompt.receipt.budget, providerOptions: prompt.providerOptions };
    kept.entries = messages
      .map((message) => ({ message, note: noteOf(message) }))
      // What was recalled, and the documents, were chosen for an earlier question.
      .filter(({ note }) => note !== 'recalled' && note !== 'document');
    if (hasOwnInstructions && messages[0] && roleOf(messages[0]) === 'system') kept.entries.shift();
    const own = kept.entries.flatMap(({ message, note }) => (note ? [] : [message]));
    // Any older copy of the turn is dropped when the history changes in another way than by this process's writes.
    kept.#openTurn =
      before?.format === format && before.#openTurn.length > 0 ? before.#openTurn : latestTurn(own);
    kept.chars = JSON.stringify([kept.entries, kept.#openTurn]).length;
    return kept;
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
    const opensTurn = added.some((message) => roleOf(message) === 'user');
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

function noteOf(message: JsonObject): Note | undefined {
  if (roleOf(message) !== 'user') return undefined;
  const text = textOf(message);
  return headings.find(([, heading]) => heading.test(text))?.[0];
}

function latestTurn(messages: readonly JsonObject[]): JsonObject[] {
  const question = messages.findLastIndex((message) => roleOf(message) === 'user');
  return messages.slice(Math.max(0, question));
}
