import type { Recorded } from '#conversation';
import { giveWay } from '#pacing';
import { pageBytes } from '#store';
import type { ContentCache } from '../caches/content-cache.js';
import { Content, type Contents } from '../log/content.js';
import { conversationNotFound } from '../log/errors.js';
import type { EncodedEvent } from '../log/event-codec.js';
import { batchesOf } from '../steps/batches.js';
import { decryptContents, type TextSource } from './decrypt.js';

const eventsPerFetch = 512;
const eventsPerScanPage = 128;

/** Reads one conversation's text through the cache. It asks the state first, so a logged erasure overrides the cache. */
export class ContentReader {
  constructor(
    private readonly cache: ContentCache,
    private readonly source: TextSource,
  ) {}

  /**
   * The text of the events, by revision. All of it is in memory at once: to go through many events, use `scan`.
   * `keep: false` leaves the text out of the cache, where it would evict that of live conversations.
   */
  async read(revisions: Iterable<number>, { keep = true } = {}): Promise<Contents> {
    const { contents, decrypted } = await this.gather(revisions);
    if (keep) for (const content of decrypted) this.keep(content);
    return contents;
  }

  async readOne(revision: number | undefined): Promise<Content | undefined> {
    return revision === undefined ? undefined : (await this.read([revision])).get(revision);
  }

  /** Like `read`, but it caches the text only if that is likely to last until the next prompt. */
  async readForPrompt(revisions: Iterable<number>): Promise<Contents> {
    const { contents, decrypted } = await this.gather(revisions);
    const current = decrypted.filter((content) => this.isCurrent(content));
    this.cache.putUnlessThrashing(this.source.streams.events, current);
    return contents;
  }

  /**
   * The text of each event, or undefined where it has none. It holds one page of bounded bytes at a time, and
   * caches nothing. However long its reader pauses, it yields no text whose erasure this instance has seen.
   */
  async *scan(revisions: readonly number[]): AsyncGenerator<Content | undefined> {
    for (let next = 0, count = eventsPerScanPage; next < revisions.length;) {
      if (next > 0) await giveWay();
      const page = await this.scanPage(revisions.slice(next, next + count));
      // The store fills a page in log order. If `revisions` has another order, much of a large page goes unused.
      count = Math.min(eventsPerScanPage, Math.max(1, 2 * page.length));
      for (const content of page) {
        if (this.source.state.head.deleted) throw conversationNotFound();
        if (content && !this.isCurrent(content)) break;
        next += 1;
        yield content;
      }
    }
  }

  /** Caches the text of events that were just appended, which the next prompt will need. */
  keepAppended(encoded: readonly EncodedEvent[], events: readonly Recorded[]): void {
    for (let index = Math.max(0, events.length - eventsPerFetch); index < events.length; index++) {
      const event = events[index]!;
      const { plain, key } = encoded[index]!;
      // Imported text would evict that of live conversations.
      if (event.type === 'MessageAppended' && event.data.sourceIndex !== undefined) continue;
      if (plain && key) this.keep(new Content(event, plain.toString(), key.toString('latin1')));
    }
  }

  private async gather(revisions: Iterable<number>): Promise<{ contents: Contents; decrypted: Content[] }> {
    const contents = new Map<number, Content>();
    const uncached = new Set<number>();
    for (const revision of revisions) {
      const cached = this.cached(revision);
      if (cached) contents.set(revision, cached);
      else uncached.add(revision);
    }
    const decrypted: Content[] = [];
    for (const batch of batchesOf(uncached, eventsPerFetch)) {
      for (const content of (await decryptContents(this.source, batch)).values())
        if (content) decrypted.push(content);
      if (batch.length === eventsPerFetch) await giveWay();
    }
    for (const content of decrypted) contents.set(content.event.revision, content);
    return { contents, decrypted };
  }

  /** The text of as many of the first events as fit in a page. A single event always fits. */
  private async scanPage(revisions: readonly number[]): Promise<(Content | undefined)[]> {
    const cached = revisions.map((revision) => this.cached(revision));
    const uncached = revisions.filter((_, index) => !cached[index]);
    const maxBytes = revisions.length > 1 ? pageBytes : undefined;
    const decrypted = await decryptContents(this.source, uncached, maxBytes);
    const page: (Content | undefined)[] = [];
    let bytes = 0;
    for (const [index, revision] of revisions.entries()) {
      if (bytes >= pageBytes || !(cached[index] || decrypted.has(revision))) break;
      const content = cached[index] ?? decrypted.get(revision);
      bytes += content?.json.length ?? 0;
      page.push(content);
    }
    return page;
  }

  private cached(revision: number): Content | undefined {
    const content = this.cache.get(this.source.streams.events, revision);
    return content && this.isCurrent(content) ? content : undefined;
  }

  private keep(content: Content): void {
    if (this.isCurrent(content)) this.cache.put(this.source.streams.events, content);
  }

  private isCurrent({ event, holder }: Content): boolean {
    const { erasures, head } = this.source.state;
    return erasures.holderOf(event.revision) === holder.revision && !head.deleted;
  }
}
