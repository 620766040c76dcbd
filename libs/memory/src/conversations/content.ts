import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import type { PromptContent } from '#context';
import { entryOf, type Recorded } from '#conversation';
import { clearTextCaches, restoreMessage } from '#messages';
import type { Stream } from '#store';

/** Measured: the event, the parsed message and its rendering, beside the text itself. */
const overheadBytes = 1400;
/** Text is held as JSON and parsed. A summary is also held as a note, and with the ranks of its constraints. */
const copies = { summary: 6, other: 2 };
const maxPromptedStreams = 20_000;

export type MessageEvent = Recorded<'MessageAppended' | 'MessageEdited'>;

export function isMessageEvent(event: Recorded): event is MessageEvent {
  return event.type === 'MessageAppended' || event.type === 'MessageEdited';
}

/** The plain text of one event, or of the masked copy that stands in for it. */
export class Content {
  private parsed?: { readonly schema: z.ZodType; readonly value: unknown };
  private restored?: Extract<PromptContent, { kind: 'message' }>;

  constructor(
    readonly event: Recorded,
    readonly json: string,
    /** As latin1 text, which is smaller to keep than a buffer. */
    readonly key: string,
    /** The event that holds this text. */
    readonly holder: Recorded = event,
  ) {}

  get isMasked(): boolean {
    return this.holder.revision !== this.event.revision;
  }

  get asMessage(): NonNullable<Content['restored']> {
    if (this.restored) return this.restored;
    const { event, holder } = this;
    if (!isMessageEvent(event)) throw new TypeError(`Event ${event.revision} is no message.`);
    const tokens = holder.type === 'ContentMasked' ? holder.data.tokens : undefined;
    const entry = tokens === undefined ? entryOf(event) : { ...entryOf(event), tokens };
    const message = restoreMessage(entry.format, this.json, entry.tokens);
    return (this.restored = { kind: 'message', turn: event.data.turn, entry, message });
  }

  as<Value>(schema: z.ZodType<Value>): Value {
    if (this.parsed?.schema !== schema) this.parsed = { schema, value: schema.parse(JSON.parse(this.json)) };
    return this.parsed.value as Value;
  }
}

export type Contents = ReadonlyMap<number, Content>;

/** A prompt looks hundreds of texts up, and a number is far cheaper to make and to hash than a string. */
function keyOf({ id }: Stream, revision: number): number | string {
  return id < 2 ** 29 && revision < 2 ** 24 ? id * 2 ** 24 + revision : `${id}/${revision}`;
}

function bytesOf({ event, json }: Content): number {
  return overheadBytes + copies[event.type === 'SummaryPublished' ? 'summary' : 'other'] * json.length;
}

/** Plain text of all conversations, under one bound. Readers check it against the erasures before they use it. */
export class ContentCache {
  /** Tells whoever else keeps something that was made from a stream's text. */
  readonly erasures = new EventEmitter<{ erased: [Stream] }>();
  private readonly contents: LRUCache<number | string, Content>;
  /** Of all the text that prompts have had to open, kept or not. */
  private openedBytes = 0;
  /** By stream: `openedBytes` after its last prompt. */
  private readonly lastPrompts = new LRUCache<number, number>({ max: maxPromptedStreams });

  constructor(private readonly maxBytes: number) {
    this.contents = new LRUCache({
      maxSize: Math.max(1, maxBytes),
      sizeCalculation: bytesOf,
    });
  }

  get(stream: Stream, revision: number): Content | undefined {
    return this.contents.get(keyOf(stream, revision));
  }

  put(stream: Stream, content: Content): void {
    this.contents.set(keyOf(stream, content.event.revision), content);
  }

  /**
   * Keeps what a prompt had to open, unless more than the cache holds was opened since the stream's last prompt.
   * Then it would go before its next use, and only push out text that has a chance.
   */
  offer(stream: Stream, contents: readonly Content[]): void {
    const openedSince = this.openedBytes - (this.lastPrompts.get(stream.id) ?? this.openedBytes);
    for (const content of contents) {
      this.openedBytes += bytesOf(content);
      if (openedSince <= this.maxBytes) this.put(stream, content);
    }
    this.lastPrompts.set(stream.id, this.openedBytes);
  }

  /** All of the stream goes, because a message keeps renderings that hold its neighbours' text. */
  forget(stream: Stream, throughRevision: number): void {
    for (let revision = 1; revision <= throughRevision; revision++)
      this.contents.delete(keyOf(stream, revision));
    clearTextCaches();
    this.erasures.emit('erased', stream);
  }
}
