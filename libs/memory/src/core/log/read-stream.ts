import { type ConversationState, type Envelope, evolve, initialState } from '#conversation';
import { giveWay } from '#pacing';
import { type EventLog, pageBytes, sealedBytesOf, type Store, type StoredEvent, type Stream } from '#store';
import { type Decoded, decodeEvent } from './event-codec.js';
import { unseal } from './seal.js';
import { upcastContent } from './upcasting.js';

const pageEvents = 128;

/** A stream from `from` to its end or to `to`, in pages of bounded bytes, letting other requests in between. */
export async function* pagesOf(
  log: EventLog,
  stream: Stream,
  { from = 1, to = Infinity, sealed = false }: { from?: number; to?: number; sealed?: boolean } = {},
): AsyncGenerator<StoredEvent[]> {
  for (let next = from; next <= to;) {
    const page = await log.read(stream, { from: next, to, limit: pageEvents, sealed, maxBytes: pageBytes });
    const last = page.at(-1);
    if (!last) return;
    yield page;
    if (page.length < pageEvents && sealedBytesOf(page) < pageBytes) return;
    next = last.revision + 1;
    await giveWay();
  }
}

export interface OpenedEvent {
  readonly stored: StoredEvent;
  /** Absent where it has no content, or no key that opens it. */
  readonly opened?: { readonly plain: Buffer; readonly key: Buffer };
}

/** It ignores logged erasures, and a key outlives its erasure by a moment, or by a crash. The caller must check. */
export async function openEvents(
  store: Store,
  stream: Stream,
  revisions: readonly number[],
  maxBytes?: number,
): Promise<OpenedEvent[]> {
  const [events, keys] = await Promise.all([
    store.log.readEach(stream, revisions, maxBytes),
    store.keys.read(stream, revisions),
  ]);
  return events.map((stored) => openEvent(stored, keys));
}

/** A stream up to `to`, with the text that its keys still open. */
export async function* openedPagesOf(
  store: Store,
  stream: Stream,
  to: number,
): AsyncGenerator<OpenedEvent[]> {
  for await (const page of pagesOf(store.log, stream, { to, sealed: true })) {
    const keys = await store.keys.read(
      stream,
      page.map(({ revision }) => revision),
    );
    yield page.map((stored) => openEvent(stored, keys));
  }
}

function openEvent(stored: StoredEvent, keys: ReadonlyMap<number, Buffer[]>): OpenedEvent {
  return { stored, opened: stored.sealed && unseal(stored.sealed, keys.get(stored.revision)) };
}

/** 0 for an empty stream. */
export async function lastRevision(log: EventLog, stream: Stream): Promise<number> {
  return (await log.readLast(stream))?.revision ?? 0;
}

/** The last revision recorded at or before the time, or 0. */
export async function revisionAt(
  log: EventLog,
  { stream, decode }: { stream: Stream; decode: (stored: StoredEvent) => Envelope },
  time: number,
): Promise<number> {
  let [low, high] = [0, await lastRevision(log, stream)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const [stored] = await log.read(stream, { from: middle, to: middle, sealed: false });
    if (stored && decode(stored).recordedAt <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The content of an event in today's shape, as JSON text, whatever erasures have been logged. */
export function textOf({ type, version }: Decoded<{ type: string }>, { plain }: { plain: Buffer }): string {
  return upcastContent(type, version, plain.toString());
}

/** A conversation's state at a revision, from its log alone. */
export async function foldLog(log: EventLog, stream: Stream, to = Infinity): Promise<ConversationState> {
  const state = initialState();
  for await (const page of pagesOf(log, stream, { to }))
    for (const stored of page) evolve(state, decodeEvent(stored));
  return state;
}
