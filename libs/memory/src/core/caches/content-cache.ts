import { LRUCache } from 'lru-cache';
import type { Stream } from '#store';
import type { Content } from '../log/content.js';
import { Admission } from './admission.js';

/** Measured: the event, the parsed message and its rendering, beside the text itself. */
const overheadBytes = 1400;
/** Text is held as JSON and parsed. A summary is also held as a note, and with the ranks of its constraints. */
const copies = { summary: 6, other: 2 };
/** From this share of its bound the cache counts as full, since a prompt's text comes all at once. */
const fullShare = 3 / 4;

/** A prompt looks hundreds of texts up, and a number is far cheaper to make and to hash than a string. */
function keyOf({ id }: Stream, revision: number): number | string {
  return id < 2 ** 29 && revision < 2 ** 24 ? id * 2 ** 24 + revision : `${id}/${revision}`;
}

export function contentBytesOf({ event, json }: Content): number {
  return overheadBytes + copies[event.type === 'SummaryPublished' ? 'summary' : 'other'] * json.length;
}

/** The decrypted text of all conversations. A reader checks what it finds here against the logged erasures. */
export class ContentCache {
  private readonly contents: LRUCache<number | string, Content>;
  /** By stream, since a prompt needs all of its text at once. */
  private readonly admission = new Admission<number>();

  constructor(maxBytes: number) {
    this.contents = new LRUCache({ maxSize: Math.max(1, maxBytes), sizeCalculation: contentBytesOf });
  }

  get(stream: Stream, revision: number): Content | undefined {
    const content = this.contents.get(keyOf(stream, revision));
    if (content) content.lastUse = this.admission.now();
    return content;
  }

  put(stream: Stream, content: Content): void {
    content.lastUse = this.admission.now();
    this.contents.set(keyOf(stream, content.event.revision), content);
  }

  /** Caches what a prompt had to decrypt, unless it would be evicted before the conversation's next prompt. */
  putUnlessThrashing(stream: Stream, contents: readonly Content[]): void {
    const [oldest] = this.contents.rvalues();
    const hasRoom = this.contents.calculatedSize < fullShare * this.contents.maxSize;
    if (hasRoom || this.admission.admits(stream.id, oldest?.lastUse))
      for (const content of contents) this.put(stream, content);
    this.admission.noteUse(stream.id);
  }

  /** Drops the whole stream, because a message keeps renderings that hold its neighbours' text. */
  drop(stream: Stream, throughRevision: number): void {
    for (let revision = 1; revision <= throughRevision; revision++)
      this.contents.delete(keyOf(stream, revision));
  }
}
