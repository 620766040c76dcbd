import { JsonText, type ResponseOf, timeOf } from '#contracts';
import { giveWay } from '#pacing';
import type { EventLog } from '#store';
import { batchesOf } from '../api/paging.js';
import type { Conversation } from '../conversations/conversation.js';
import { decodeEvent } from '../log/event-codec.js';
import { pagesOf } from '../log/read-stream.js';

const eventsPerRead = 32;

export type EventView = ResponseOf<'followEvents'>;

/** The events from `from` to the present, each with its text as erasures have left it. */
export async function* eventViews(
  log: EventLog,
  conversation: Conversation,
  from = 1,
): AsyncGenerator<EventView> {
  const { state, streams } = conversation;
  for await (const page of pagesOf(log, streams.events, {
    from: Math.max(1, from),
    to: state.head.revision,
  })) {
    for (const batch of batchesOf(page, eventsPerRead)) {
      const revisions = batch.map(({ revision }) => revision);
      let { erasedAt } = conversation;
      let contents = await conversation.read(revisions, { keep: false });
      for (const stored of batch) {
        // A slow reader can hold this loop up for as long as it likes.
        if (conversation.erasedAt !== erasedAt) {
          ({ erasedAt } = conversation);
          contents = await conversation.read(revisions, { keep: false });
        }
        const { revision, type, recordedAt, actor, data } = decodeEvent(stored);
        const content = contents.get(revision);
        const text = content
          ? { content: new JsonText(content.json), masked: content.isMasked || undefined }
          : { erased: state.erasures.isTouched(revision) || undefined };
        yield {
          revision,
          type,
          recordedAt: timeOf(recordedAt),
          actor,
          hash: stored.hash.toString('hex'),
          data: JsonText.of({ ...data, ...text }),
        };
      }
      if (batch.length === eventsPerRead) await giveWay();
    }
  }
}
