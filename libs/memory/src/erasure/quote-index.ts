import { quotedIds } from '#messages';
import { isMessageEvent } from '../conversations/content.js';
import type { Conversation } from '../conversations/conversation.js';
import { revisionsAfter, scanContents } from './scan-contents.js';

/** The shape of Turnlog's own ids, which are all that the index may keep. */
const publicId = /^[a-z]{3}_\d+_\d+$/;

/**
 * Which messages hold results of the memory tools, by the ids that those quote. It holds no text. It stays with a
 * loaded conversation, so that each expiry reads only the messages that have come since the last.
 */
export class QuoteIndex {
  private static readonly all = new WeakMap<Conversation, QuoteIndex>();

  private readonly quoting = new Map<string, Set<number>>();
  private scanned = 0;

  /** Up to date with the conversation's state. */
  static async of(conversation: Conversation): Promise<QuoteIndex> {
    const index = QuoteIndex.all.get(conversation) ?? new QuoteIndex();
    QuoteIndex.all.set(conversation, index);
    await index.catchUp(conversation);
    return index;
  }

  /** The events whose messages quote any of these. */
  revisionsQuoting(ids: readonly string[]): Set<number> {
    return new Set(ids.flatMap((id) => [...(this.quoting.get(id) ?? [])]));
  }

  async catchUp(conversation: Conversation): Promise<void> {
    const revisions = revisionsAfter(this.scanned, conversation);
    for await (const { event, json } of scanContents(conversation, revisions)) {
      if (!isMessageEvent(event)) continue;
      for (const id of quotedIds(json)) {
        if (publicId.test(id)) this.quoting.set(id, (this.quoting.get(id) ?? new Set()).add(event.revision));
      }
    }
    this.scanned = Math.max(this.scanned, revisions.at(-1) ?? 0);
  }
}
