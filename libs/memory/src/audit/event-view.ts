import { JsonText, type ResponseOf, timeOf } from '#contracts';
import { type Conversation, decodeEvent, pagesOf } from '../core/index.js';

export type EventView = ResponseOf<'followEvents'>;

/** The events from `from` to the present, each with its text as erasures have left it. */
export async function* eventViews(conversation: Conversation, from = 1): AsyncGenerator<EventView> {
  const { store, state, streams } = conversation;
  const range = { from: Math.max(1, from), to: state.head.revision };
  for await (const page of pagesOf(store.log, streams.events, range)) {
    let index = 0;
    for await (const content of conversation.contents.scan(page.map(({ revision }) => revision))) {
      const stored = page[index++]!;
      const { revision, type, recordedAt, actor, data } = decodeEvent(stored);
      const text = content
        ? { content: new JsonText(content.json), masked: content.isMasked || undefined }
        : { erased: state.erasures.isErasedOrMasked(revision) || undefined };
      yield {
        revision,
        type,
        recordedAt: timeOf(recordedAt),
        actor,
        hash: stored.hash.toString('hex'),
        data: JsonText.of({ ...data, ...text }),
      };
    }
  }
}
