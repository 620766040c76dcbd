import { ascending, type ConversationState } from '#conversation';
import { type ConversationStreams, sealedBytesOf, type Store } from '#store';
import { Content } from '../log/content.js';
import { conversationNotFound, damaged } from '../log/errors.js';
import { decodeEvent } from '../log/event-codec.js';
import { openEvents } from '../log/read-stream.js';
import { upcastContent } from '../log/upcasting.js';

/** What reading text needs of a conversation. */
export interface TextSource {
  readonly store: Store;
  readonly streams: ConversationStreams;
  readonly state: ConversationState;
  catchUp(): Promise<void>;
}

/** By revision: an event's text, or undefined where it has none. An event past `maxBytes` is absent. */
type Decrypted = Map<number, Content | undefined>;

/** Reads the text of events from the store. Erased text is left out, and masked text comes as its masked copy. */
export async function decryptContents(
  source: TextSource,
  revisions: readonly number[],
  maxBytes?: number,
): Promise<Decrypted> {
  const { erasures, head } = source.state;
  const decrypted: Decrypted = new Map();
  const wanted: { revision: number; holder: number }[] = [];
  const needed = new Set<number>();
  for (const revision of revisions) {
    const holder = erasures.holderOf(revision);
    if (holder === undefined) decrypted.set(revision, undefined);
    else {
      wanted.push({ revision, holder });
      needed.add(revision).add(holder);
    }
  }
  if (wanted.length === 0) return decrypted;
  const events = await openEvents(source.store, source.streams.events, ascending(needed), maxBytes);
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
      const event = decodeEvent(original.stored);
      const holderEvent = holder === revision ? event : decodeEvent(held.stored);
      const json = upcastContent(event.type, holderEvent.version, held.opened.plain.toString());
      decrypted.set(revision, new Content(event, json, held.opened.key.toString('latin1'), holderEvent));
    } else if (held.stored.sealed) keyless.push({ revision, holder });
    else decrypted.set(revision, undefined);
  }
  if (keyless.length === 0) return decrypted;

  // An erasure is logged before its keys go, so the log now explains each missing key, or nothing does.
  await source.catchUp();
  if (head.deleted) throw conversationNotFound();
  const lost = keyless.find(({ revision, holder }) => erasures.holderOf(revision) === holder);
  if (lost) throw damaged(lost.holder, 'cannot be opened, though it was never erased');
  const again = keyless.map(({ revision }) => revision);
  return new Map([...decrypted, ...(await decryptContents(source, again, maxBytes))]);
}
