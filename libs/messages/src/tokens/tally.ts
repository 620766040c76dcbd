import { ownIdOf, type Attachment, type Entry, type Part } from '../content/entry.js';
import type { JsonObject } from '../content/json.js';
import { inspectForCounting } from '../content/opaque.js';
import type { Encoding } from './encoding.js';

/** Three for the frame and one for the role. */
export const messageTokens = 4;
const callTokens = 10;
const resultTokens = 3;
/** Base64 holds three bytes in four characters, and a token is about four bytes. */
const cipherCharsPerToken = 5;

/** What a model is charged for: text, which a margin scales, and attachments, which have their own rules. */
export class TokenTally {
  textTokens = 0;
  readonly attachments: Attachment[] = [];

  constructor(
    private readonly encoding: Encoding,
    private readonly inspect = inspectForCounting,
  ) {}

  addEntry({ name, extra, parts }: Entry): this {
    this.textTokens += messageTokens;
    this.#addName(name);
    this.#addJson(extra);
    for (const part of parts) this.addPart(part);
    return this;
  }

  addPart(part: Part): this {
    this.#addJson(part.extra);
    switch (part.kind) {
      case 'text':
        this.#addText(part.text);
        break;
      case 'attachment':
        this.#addAttachment(part);
        break;
      case 'reasoning': {
        // The text may be a summary or empty, while the model reads all that is encrypted beside it.
        const cipherTokens = Math.ceil((part.encrypted ?? part.signature ?? '').length / cipherCharsPerToken);
        this.textTokens += Math.max(this.encoding.count(part.text), cipherTokens);
        break;
      }
      case 'call':
        this.textTokens += callTokens;
        this.#addText(ownIdOf(part) ?? '', part.name, part.arguments);
        break;
      case 'result':
        this.textTokens += resultTokens;
        this.#addText(ownIdOf(part) ?? '');
        this.#addName(part.name);
        for (const inner of part.content) this.addPart(inner);
        break;
      default:
        this.#addJson(part.source);
    }
    return this;
  }

  #addText(...texts: string[]): void {
    for (const text of texts) this.textTokens += this.encoding.count(text);
  }

  #addName(name: string | undefined): void {
    if (name !== undefined) this.textTokens += 1 + this.encoding.count(name);
  }

  #addAttachment(attachment: Attachment): void {
    this.#addName(attachment.name);
    if (attachment.text === undefined) this.attachments.push(attachment);
    else this.textTokens += resultTokens + this.encoding.count(attachment.text);
  }

  #addJson(value: JsonObject | undefined): void {
    if (!value) return;
    const { json, ciphertexts, attachments } = this.inspect(value);
    this.#addText(json);
    for (const text of ciphertexts) this.textTokens += Math.ceil(text.length / cipherCharsPerToken);
    for (const attachment of attachments) this.#addAttachment(attachment);
  }
}

export function tallyOf(entries: readonly Entry[], encoding: Encoding): TokenTally {
  return entries.reduce((tally, entry) => tally.addEntry(entry), new TokenTally(encoding));
}
