import { TurnlogError } from '#contracts';
import {
  ascending,
  type ConversationState,
  evolve,
  initialState,
  type Recorded,
  restoreState,
} from '#conversation';
import { giveWay } from '#pacing';
import { type ConversationStreams, pageBytes, sealedBytesOf, type Store, type StoredEvent } from '#store';
import { batchesOf } from '../api/paging.js';
import { damaged, emptyTip, type Tip } from '../log/chain.js';
import { decodeEvent, type EncodedEvent } from '../log/event-codec.js';
import { openEvents, pagesOf } from '../log/read-stream.js';
import { SerialQueue } from '../log/serial-queue.js';
import { Content, type ContentCache, type Contents } from './content.js';

const eventsPerFetch = 512;
const eventsPerScanPage = 128;

/** By revision: an event's text, or undefined where it has none. An event that was not reached is absent. */
type Fetched = Map<number, Content | undefined>;

export function conversationNotFound(): TurnlogError {
  const detail = 'conversationId: there is no such conversation. Its first write creates it.';
  return new TurnlogError('not_found', detail, { path: 'conversationId' });
}

/** One conversation as this instance knows it: its state, kept up with the log, and the way to its text. */
export class Conversation {
  readonly writes = new SerialQueue();
  /** The newest erasure since it was loaded. Whoever reads across an `await` can tell from it that text went. */
  erasedAt = 0;
  /** Where the stored snapshot was when last seen. */
  snapshotRevision: number;
  /** As latin1 text. A buffer would keep alive the whole page of events that it came with. */
  private hash: string;

  private constructor(
    private readonly store: Store,
    private readonly cache: ContentCache,
    readonly streams: ConversationStreams,
    readonly state: ConversationState,
    hash: Buffer,
  ) {
    this.hash = hash.toString('latin1');
    this.snapshotRevision = state.head.revision;
  }

  /** From the snapshot and the events after it. A snapshot that is ahead of the log, or unreadable, is ignored. */
  static async load(store: Store, cache: ContentCache, streams: ConversationStreams): Promise<Conversation> {
    const snapshot = await store.snapshots.load(streams.events);
    const [last] = snapshot
      ? await store.log.read(streams.events, { from: snapshot.revision, limit: 1, sealed: false })
      : [];
    const restored = snapshot && last && restoreState(snapshot.pages);
    const conversation = restored
      ? new Conversation(store, cache, streams, restored, last.hash)
      : new Conversation(store, cache, streams, initialState(), emptyTip.hash);
    for await (const page of pagesOf(store.log, streams.events, {
      from: conversation.state.head.revision + 1,
    })) {
      conversation.apply(page);
    }
    return conversation;
  }

  get tip(): Tip {
    const { revision, updatedAt } = this.state.head;
    return { revision, hash: Buffer.from(this.hash, 'latin1'), recordedAt: updatedAt };
  }

  get exists(): boolean {
    return this.state.head.revision > 0 && !this.state.head.deleted;
  }

  /** In one read and one step, so that nobody sees an edit without the invalidation that came with it. */
  async catchUp(): Promise<void> {
    const from = this.state.head.revision + 1;
    this.apply(await this.store.log.read(this.streams.events, { from, sealed: false }));
  }

  /** Appends at the revision before the events, and keeps their text at hand. Rejects with `StreamConflict`. */
  async append(encoded: readonly EncodedEvent[], expectedRevision: number): Promise<Recorded[]> {
    // Decoding first keeps out of the log what could not be read back.
    const events = encoded.map(decodeEvent);
    await this.store.log.append(this.streams.events, expectedRevision, encoded);
    this.apply(encoded, events);
    for (const event of events.slice(-eventsPerFetch)) {
      // Imported text would push that of live conversations out of the cache.
      if (event.type === 'MessageAppended' && event.data.sourceIndex !== undefined) continue;
      const { plain, key } = encoded[event.revision - expectedRevision - 1] ?? {};
      if (plain && key) this.keep(new Content(event, plain.toString(), key.toString('latin1')));
    }
    return events;
  }

  /**
   * The text of the events, by revision. What is erased is left out, and what is masked comes as its copy.
   * All of it is in memory at once: to go through many events, use `scan`.
   * `keep: false` leaves the text out of the cache, where it would push out that of live conversations.
   */
  async read(revisions: Iterable<number>, { keep = true } = {}): Promise<Contents> {
    const { contents, opened } = await this.gather(revisions);
    if (keep) for (const content of opened) this.keep(content);
    return contents;
  }

  /** The same, where the cache decides whether to keep the text, by how often this conversation needs a prompt. */
  async readForPrompt(revisions: Iterable<number>): Promise<Contents> {
    const { contents, opened } = await this.gather(revisions);
    this.cache.offer(
      this.streams.events,
      opened.filter((content) => this.isCurrent(content)),
    );
    return contents;
  }

  /**
   * The text of each event in turn, or undefined where it has none. It holds one page of bounded bytes at a time,
   * and caches nothing. However long its reader pauses, it yields no text whose erasure this instance has seen.
   */
  async *scan(revisions: readonly number[]): AsyncGenerator<Content | undefined> {
    for (let next = 0, count = eventsPerScanPage; next < revisions.length;) {
      if (next > 0) await giveWay();
      const page = await this.scanPage(revisions.slice(next, next + count));
      // Bytes are counted in the order of the log. Where `revisions` has another, asking for fewer wastes less.
      count = Math.min(eventsPerScanPage, Math.max(1, 2 * page.length));
      for (const content of page) {
        if (this.state.head.deleted) throw conversationNotFound();
        if (content && !this.isCurrent(content)) break;
        next += 1;
        yield content;
      }
    }
  }

  async readOne(revision: number | undefined): Promise<Content | undefined> {
    return revision === undefined ? undefined : (await this.read([revision])).get(revision);
  }

  private apply(stored: readonly StoredEvent[], events = stored.map(decodeEvent)): void {
    const { head } = this.state;
    for (const [index, event] of events.entries()) {
      // A reader's catching up may have brought it already.
      if (event.revision <= head.revision) continue;
      if (event.revision > head.revision + 1) throw damaged(head.revision + 1, 'is missing');
      evolve(this.state, event);
      this.hash = stored[index]?.hash.toString('latin1') ?? this.hash;
      if (event.type !== 'ContentErased' && event.type !== 'ConversationDeleted') continue;
      this.erasedAt = event.revision;
      this.cache.forget(this.streams.events, event.revision);
    }
  }

  private async gather(revisions: Iterable<number>): Promise<{ contents: Contents; opened: Content[] }> {
    const contents = new Map<number, Content>();
    const uncached = new Set<number>();
    for (const revision of revisions) {
      const cached = this.cached(revision);
      if (cached) contents.set(revision, cached);
      else uncached.add(revision);
    }
    const opened: Content[] = [];
    for (const batch of batchesOf(uncached, eventsPerFetch)) {
      for (const content of (await this.fetch(batch)).values()) if (content) opened.push(content);
      if (batch.length === eventsPerFetch) await giveWay();
    }
    for (const content of opened) contents.set(content.event.revision, content);
    return { contents, opened };
  }

  /** The text of as many of the first events as fit in a page. A single event always fits. */
  private async scanPage(revisions: readonly number[]): Promise<(Content | undefined)[]> {
    const cached = revisions.map((revision) => this.cached(revision));
    const fetched = await this.fetch(
      revisions.filter((_, index) => !cached[index]),
      revisions.length > 1 ? pageBytes : undefined,
    );
    const page: (Content | undefined)[] = [];
    let bytes = 0;
    for (const [index, revision] of revisions.entries()) {
      if (bytes >= pageBytes || !(cached[index] || fetched.has(revision))) break;
      const content = cached[index] ?? fetched.get(revision);
      bytes += content?.json.length ?? 0;
      page.push(content);
    }
    return page;
  }

  private async fetch(revisions: readonly number[], maxBytes?: number): Promise<Fetched> {
    const { erasures } = this.state;
    const fetched: Fetched = new Map();
    const wanted: { revision: number; holder: number }[] = [];
    const needed = new Set<number>();
    for (const revision of revisions) {
      const holder = erasures.holderOf(revision);
      if (holder === undefined) fetched.set(revision, undefined);
      else {
        wanted.push({ revision, holder });
        needed.add(revision).add(holder);
      }
    }
    if (wanted.length === 0) return fetched;
    const events = await openEvents(this.store, this.streams.events, ascending(needed), maxBytes);
    const found = new Map(events.map((event) => [event.stored.revision, event]));
    const isCutShort = sealedBytesOf(events.map(({ stored }) => stored)) >= (maxBytes ?? Infinity);

    const keyless: typeof wanted = [];
    for (const { revision, holder } of wanted) {
      const [original, held] = [found.get(revision), found.get(holder)];
      if (!original || !held) {
        if (isCutShort) continue;
        throw damaged(revision, 'is missing');
      }
      if (held.opened) {
        const { plain, key } = held.opened;
        const copy = holder === revision ? undefined : decodeEvent(held.stored);
        fetched.set(
          revision,
          new Content(decodeEvent(original.stored), plain.toString(), key.toString('latin1'), copy),
        );
      } else if (held.stored.sealed) keyless.push({ revision, holder });
      else fetched.set(revision, undefined);
    }
    if (keyless.length === 0) return fetched;

    // An erasure is logged before its keys go, so the log now explains each missing key, or nothing does.
    await this.catchUp();
    if (this.state.head.deleted) throw conversationNotFound();
    const lost = keyless.find(({ revision, holder }) => erasures.holderOf(revision) === holder);
    if (lost) throw damaged(lost.holder, 'cannot be opened, though it was never erased');
    const again = keyless.map(({ revision }) => revision);
    return new Map([...fetched, ...(await this.fetch(again, maxBytes))]);
  }

  private cached(revision: number): Content | undefined {
    const content = this.cache.get(this.streams.events, revision);
    return content && this.isCurrent(content) ? content : undefined;
  }

  private keep(content: Content): void {
    if (this.isCurrent(content)) this.cache.put(this.streams.events, content);
  }

  private isCurrent({ event, holder }: Content): boolean {
    return this.state.erasures.holderOf(event.revision) === holder.revision && !this.state.head.deleted;
  }
}
