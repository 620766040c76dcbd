import { LRUCache } from 'lru-cache';
import type { Stream } from '#store';
import type { Content } from '../log/content.js';

/** Measured: the event, the parsed message and its rendering, beside the text itself. */
const overheadBytes = 1400;
/** Text is held as JSON and parsed. A summary is also held as a note, and with the ranks of its constraints. */
const copies = { summary: 6, other: 2 };
/** Each takes two numbers, and all about 1 MiB. */
const maxPromptedStreams = 20_000;

/** A prompt looks hundreds of texts up, and a number is far cheaper to make and to hash than a string. */
function keyOf({ id }: Stream, revision: number): number | string {
  return id < 2 ** 29 && revision < 2 ** 24 ? id * 2 ** 24 + revision : `${id}/${revision}`;
}

function bytesOf({ event, json }: Content): number {
  return overheadBytes + copies[event.type === 'SummaryPublished' ? 'summary' : 'other'] * json.length;
}

/** The decrypted text of all conversations. A reader checks what it finds here against the logged erasures. */
export class ContentCache {
  private readonly contents: LRUCache<number | string, Content>;
  /** A running total of the text that prompts have had to decrypt, cached or not. */
  private decryptedBytes = 0;
  /** By stream: `decryptedBytes` after its last prompt. */
  private readonly lastPrompts = new LRUCache<number, number>({ max: maxPromptedStreams });

  constructor(private readonly maxBytes: number) {
    this.contents = new LRUCache({ maxSize: Math.max(1, maxBytes), sizeCalculation: bytesOf });
  }

  get(stream: Stream, revision: number): Content | undefined {
    return this.contents.get(keyOf(stream, revision));
  }

  put(stream: Stream, content: Content): void {
    this.contents.set(keyOf(stream, content.event.revision), content);
  }

  /**
   * Caches what a prompt had to decrypt, unless the cache is thrashing. If more than it holds was decrypted since
   * this stream's last prompt, the text would be evicted before it is read again.
   */
  putUnlessThrashing(stream: Stream, contents: readonly Content[]): void {
    const decryptedSince = this.decryptedBytes - (this.lastPrompts.get(stream.id) ?? this.decryptedBytes);
    for (const content of contents) {
      this.decryptedBytes += bytesOf(content);
      if (decryptedSince <= this.maxBytes) this.put(stream, content);
    }
    this.lastPrompts.set(stream.id, this.decryptedBytes);
  }

  /** Drops the whole stream, because a message keeps renderings that hold its neighbours' text. */
  drop(stream: Stream, throughRevision: number): void {
    for (let revision = 1; revision <= throughRevision; revision++)
      this.contents.delete(keyOf(stream, revision));
  }
}
