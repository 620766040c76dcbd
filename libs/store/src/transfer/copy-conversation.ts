import { isDeepStrictEqual } from 'node:util';
import { unavailable } from '../ports/errors.js';
import { pageBytes, sealedBytesOf, type StoredEvent, type Stream } from '../ports/event-log.js';
import type { ConversationStreams } from '../ports/state.js';
import type { Store } from '../store.js';
import { CopyMismatch } from './transfer.js';

const pageEvents = 128;
const erasureRounds = 20;

export interface Copying {
  readonly from: Store;
  readonly to: Store;
  readonly onEvents: (count: number) => void;
}

/** Leaves a state that the conversation could have been in, even while the source is being written. */
export async function copyConversation(copying: Copying, streams: ConversationStreams): Promise<void> {
  // Receipts refer to events, so the events are copied last.
  await copyStream(copying, streams.receipts, 0);
  let revision = 0;
  for (let round = 0; round < erasureRounds; round++) {
    const copied = await copyStream(copying, streams.events, revision);
    // A key is destroyed only after its erasure is logged, so the next round picks up the event that explains it.
    if (!copied.lacksKeys) return;
    revision = copied.head;
  }
  throw unavailable('A conversation is being erased faster than it can be copied');
}

/** Writes what the target lacks after `revision`, and reads all of it back against the source. */
async function copyStream(
  copying: Copying,
  stream: Stream,
  revision: number,
): Promise<{ head: number; lacksKeys: boolean }> {
  const { from, to } = copying;
  const head = (await from.log.readLast(stream))?.revision ?? 0;
  const written = (await to.log.readLast(stream))?.revision ?? 0;
  if (written > head) throw new CopyMismatch(`the length of stream ${stream.name}`);

  let lacksKeys = false;
  for (let first = revision + 1; first <= head;) {
    const last = Math.min(head, first + pageEvents - 1);
    const events = await from.log.read(stream, { from: first, to: last, maxBytes: pageBytes });
    const range = { from: first, to: first + events.length - 1 };
    const endsEarly = range.to < last && sealedBytesOf(events) < pageBytes;
    if (endsEarly || events.at(-1)?.revision !== range.to) {
      throw new Error(`Stream ${stream.name} of the source lacks events between ${first} and ${last}.`);
    }
    const missing = events.filter((event) => event.revision > written);
    await to.log.append(stream, Math.max(written, first - 1), missing);
    if (!isDeepStrictEqual(await to.log.read(stream, range), events)) {
      throw new CopyMismatch(`events ${first} to ${range.to} of stream ${stream.name}`);
    }
    const keys = await copyKeys(copying, stream, events);
    lacksKeys ||= events.some((event) => event.sealed && !keys.has(event.revision));
    copying.onEvents(events.length);
    first = range.to + 1;
  }
  return { head, lacksKeys };
}

/** A key that the source has lost since an interrupted copy is destroyed in the target too. */
async function copyKeys(
  { from, to }: Copying,
  stream: Stream,
  events: readonly StoredEvent[],
): Promise<Map<number, Buffer[]>> {
  const revisions = events.map((event) => event.revision);
  const keys = await from.keys.read(stream, revisions);
  const differing = (others: Map<number, Buffer[]>): number[] =>
    revisions.filter(
      (revision) => !isDeepStrictEqual(sorted(keys.get(revision)), sorted(others.get(revision))),
    );

  const held = await to.keys.read(stream, revisions);
  const stale = differing(held);
  if (stale.length === 0) return keys;
  await to.keys.destroy(
    stream,
    stale.filter((revision) => held.has(revision)),
  );
  await to.transfer.keys.put(
    stream,
    stale.flatMap((revision) => (keys.get(revision) ?? []).map((key) => ({ revision, key }))),
  );
  if (differing(await to.keys.read(stream, revisions)).length > 0) {
    throw new CopyMismatch(`the keys of stream ${stream.name}`);
  }
  return keys;
}

function sorted(keys: readonly Buffer[] = []): Buffer[] {
  return keys.toSorted((a, b) => a.compare(b));
}
