import { fieldPath, invalidField, type Format } from '#contracts';
import { cleanPassagesOf } from './content/clean-passages.js';
import { pairingKeyOf, type Call, type Entry, type Role } from './content/entry.js';
import { codecs } from './formats/codecs.js';
import { deepestJson, objectOf, parseJson } from './content/json.js';
import { OpenCalls } from './content/open-calls.js';
import { passagesOf, type Passage } from './content/passages.js';
import { type ToolPart, toolPartsOf } from './content/tool-parts.js';
import { attachmentTokens } from './tokens/attachment-tokens.js';
import { o200k } from './tokens/encoding.js';
import type { TokenCounts } from './tokens/token-counts.js';
import { messageTokens, tallyOf } from './tokens/tally.js';

type Pairing = Pick<Message, 'calls' | 'results'>;

const none: readonly string[] = [];
const unpaired: Pairing = { calls: none, results: none };

function isWords({ parts }: Entry): boolean {
  return parts.every(({ kind }) => kind === 'text');
}

function pairingOf(entries: readonly Entry[]): Pairing {
  if (entries.every(isWords)) return unpaired;
  const open = new OpenCalls<Call>();
  const awaiting = new Set<Call>();
  const results: string[] = [];
  for (const entry of entries) {
    for (const part of entry.parts) {
      if (part.kind === 'call') {
        awaiting.add(part);
        open.open(pairingKeyOf(part), part, entry);
      } else if (part.kind === 'result') {
        const call = open.answer(pairingKeyOf(part));
        if (call) awaiting.delete(call);
        else results.push(pairingKeyOf(part));
      }
    }
  }
  return { calls: [...awaiting].map(pairingKeyOf), results };
}

/** A message as it was sent, and what it means. It never changes, so all that is derived from it is kept on it. */
export class Message {
  readonly role: Role;
  /** The ids of its calls that await a result in a later message, or their names in a format that pairs by name. */
  readonly calls: readonly string[];
  /** The ids of its results that answer an earlier message. */
  readonly results: readonly string[];
  /** For this library only: its content, in no particular format. */
  readonly entries: readonly Entry[];
  /** Whether it has a part that Turnlog passes on unread. Every prompt asks this of all its messages. */
  readonly hasOpaqueParts: boolean;
  /** For `renderExchange` only, which caches here the latest renderings of the exchange that this message opens. */
  renderings: unknown;
  #tokens: number | undefined;
  #passages: readonly Passage[] | undefined;
  #cleanPassages: readonly Passage[] | undefined;
  #unspacedText: string | undefined;

  constructor(
    readonly format: Format,
    readonly json: string,
    value: unknown,
    tokens?: number,
  ) {
    this.entries = codecs[format].read(objectOf(value));
    this.role = this.entries[0]!.role;
    ({ calls: this.calls, results: this.results } = pairingOf(this.entries));
    this.hasOpaqueParts = this.entries.some(({ parts }) => parts.some(({ kind }) => kind === 'opaque'));
    this.#tokens = tokens;
  }

  /** Its o200k tokens, as its provider would count it in its own format. */
  get tokens(): number {
    return this.count();
  }

  /** Counts `tokens` now, so that reading them later costs nothing. */
  count(): number {
    if (this.#tokens !== undefined) return this.#tokens;
    const { textTokens, attachments } = tallyOf(this.entries, o200k);
    return (this.#tokens = textTokens + attachmentTokens(attachments, codecs[this.format].imageRule));
  }

  /** Whether it holds nothing but words: no call, result, attachment or reasoning. */
  get isWords(): boolean {
    return this.entries.every(isWords);
  }

  /** Whether it is a system message that holds for one reply only, and so must not outlive that in a summary. */
  get isTurnScoped(): boolean {
    return this.entries[0]!.isTurnScoped === true;
  }

  /** Set for a system message that changes the model's tools from there on, or only its effort. */
  get changesSetup(): 'tools' | 'effort' | undefined {
    const { setup } = this.entries[0]!;
    return setup && (setup.toolChanges.length > 0 ? 'tools' : 'effort');
  }

  /** The speaker's name, where the message gives one. */
  get speaker(): string | undefined {
    return this.entries[0]!.name;
  }

  /** Its plain text: no reasoning parts and no base64. */
  get passages(): readonly Passage[] {
    return (this.#passages ??= passagesOf(this.entries));
  }

  /** What summaries and recall read: its passages without `<think>` text, terminal escapes and harness boilerplate. */
  get cleanPassages(): readonly Passage[] {
    return (this.#cleanPassages ??= cleanPassagesOf(this.passages));
  }

  /** The clean passages joined by line breaks. Ranges of characters in a message count in this. */
  get cleanText(): string {
    return this.cleanPassages.map(({ text }) => text).join('\n');
  }

  get toolParts(): ToolPart[] {
    return toolPartsOf(this.entries);
  }

  /** What the speaker wrote, without the reasoning, attachments and tool data that clients drop or respell. */
  get spokenText(): string {
    let text = '';
    for (const { parts } of this.entries)
      for (const part of parts) if (part.kind === 'text') text += part.text;
    return text;
  }

  /** The spoken text without white space, which SDKs also respell. */
  get unspacedText(): string {
    return (this.#unspacedText ??= this.spokenText.replaceAll(/\s/g, ''));
  }
}

/** Reads a message from a request. Throws `invalid_request`, naming the bad field under `path`. */
export function parseMessage(
  format: Format,
  json: string,
  path: readonly PropertyKey[] = ['message'],
): Message {
  const value = parseJson(json);
  if (value === undefined) {
    throw invalidField(fieldPath(path), `expected JSON nested at most ${deepestJson} deep`);
  }
  const issue = codecs[format].schema.safeParse(value).error?.issues[0];
  if (issue) throw invalidField(fieldPath([...path, ...issue.path]), `${issue.message} (format "${format}")`);
  return new Message(format, json, value);
}

/** Reads a message that was accepted before, without checking it again or, given `tokens`, counting it again. */
export function restoreMessage(format: Format, json: string, tokens?: number): Message {
  return new Message(format, json, JSON.parse(json), tokens);
}

/** Tells `counts` the tokens of a message that is one text, so that rendering it in another format need not count. */
export function noteStoredCount(counts: TokenCounts, { entries, tokens }: Message): void {
  const { name, extra, parts } = entries[0]!;
  const part = entries.length === 1 && parts.length === 1 ? parts[0] : undefined;
  if (part?.kind !== 'text' || part.extra || extra || name !== undefined) return;
  counts.set({ kind: 'text', encoding: o200k.name, text: part.text }, tokens - messageTokens);
}

export function textMessage(role: Exclude<Role, 'tool'>, content: string): Message {
  const value = { role, content };
  return new Message('openai', JSON.stringify(value), value);
}
