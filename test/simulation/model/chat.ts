import type { Text } from './text.js';
import { Version } from './version.js';

export interface RecordedPrompt {
  readonly receiptId: string;
  readonly revision: number;
  readonly text: string;
  /** The texts of other conversations, and the asserted ones, that it may have drawn on. */
  readonly borrowed: readonly Text[];
}

export type IndexKind = 'segments' | 'statements';

export interface Address {
  readonly tenant: string;
  readonly conversationId: string;
}

/** A conversation from its first write to its deletion. Its id can then be used for another. */
export class Chat implements Address {
  readonly tenant: string;
  /** For a user's log, the user's id. */
  readonly conversationId: string;
  tag = '';
  /** The conversation that its line of forks began with. */
  family: Chat = this;
  /** Turn numbers up to `lastTurn` mean the same in both. */
  forkedFrom?: { readonly chat: Chat; readonly lastTurn: number };
  readonly versions: Version[];
  /** All that it ever held. */
  readonly texts: Text[] = [];
  /** The words that were erased, each with the step from which no answer may hold it. */
  readonly gone = new Map<string, number>();
  /** The words in the sealed text of each event, by stream id and revision. */
  readonly sealed: { streamId: number; revision: number; type: string; words: string[]; at: number }[] = [];
  /** Each segment of an index that was stored for it, with the events that it was made from. */
  readonly indexes: {
    kind: IndexKind;
    format: number;
    number: number;
    key: Buffer;
    sources: readonly number[];
  }[] = [];
  /** By repair: the summaries from which it may start. */
  readonly repairs = new Map<number, number[]>();
  /** Of a family's first conversation: the words whose redaction was acknowledged, which no fork may ever hold. */
  readonly redacted = new Set<string>();
  /** The recorded prompts that were answered. */
  readonly prompts: RecordedPrompt[] = [];
  /** The messages that were marked as memories. */
  readonly marks: { text: Text; at: number }[] = [];
  /** The memories that were forgotten and corrected here, by their origins. */
  readonly forgotten: { text: Text; at: number }[] = [];
  readonly corrections: { text: Text; by: Text; at: number }[] = [];
  /** The erasure of its user was acknowledged. */
  isErasedWithUser = false;
  /** The revision of the last erasure. */
  erasureRevision = 0;

  constructor(
    { tenant, conversationId }: Address,
    readonly streamId: number,
    at: number,
  ) {
    [this.tenant, this.conversationId] = [tenant, conversationId];
    this.versions = [new Version(this, at)];
  }

  get latest() {
    return this.versions.at(-1)!;
  }

  /** An empty one at the same address, which no ledger knows. */
  scratch(at: number) {
    return new Chat(this, 0, at);
  }

  /** Each version that was the present one at some step from `start` on. */
  since(start: number) {
    return this.versions.slice(
      Math.max(
        0,
        this.versions.findLastIndex(({ at }) => at <= start),
      ),
    );
  }

  isAt({ tenant, conversationId }: Address) {
    return this.tenant === tenant && this.conversationId === conversationId;
  }

  typeAt(revision: number) {
    return this.sealed.find((event) => event.streamId === this.streamId && event.revision === revision)!.type;
  }

  hasHeld(word: string) {
    return this.sealed.some(({ words }) => words.includes(word));
  }
}
