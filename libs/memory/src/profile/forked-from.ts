import type { ResponseOf } from '#contracts';
import { publicId } from '#conversation';
import type { ConversationStreams, Store } from '#store';
import { memberTagged } from '../catalog/families.js';
import { decodeEvent, openEvents, type ReadableConversation, textOf, textSchemas } from '../core/index.js';

/** The fork holds only its source's tag. The id stays sealed in the source, so that it is erased with it. */
export async function forkedFromView({
  store,
  streams,
  state,
}: ReadableConversation): Promise<ResponseOf<'getConversation'>['forkedFrom']> {
  if (!state.head.fork) return undefined;
  const { family, ancestors, turn, messageId } = state.head.fork;
  const { tag } = ancestors.at(-1)!;
  const source = await memberTagged(store, { tenant: streams.tenant, family, tag });
  return {
    conversationId: source && (await idOf(store, source, tag)),
    turn,
    messageId: messageId === undefined ? undefined : publicId({ head: { tag } }, 'message', messageId),
  };
}

/** Reads two events, where loading the conversation could read its whole log. */
async function idOf(store: Store, { events }: ConversationStreams, tag: string): Promise<string | undefined> {
  const [[first], last] = await Promise.all([openEvents(store, events, [1]), store.log.readLast(events)]);
  if (!first?.opened || last?.type === 'ConversationDeleted') return undefined;
  const started = decodeEvent(first.stored);
  if (started.type !== 'ConversationStarted' || started.data.tag !== tag) return undefined;
  return textSchemas.started.parse(JSON.parse(textOf(started, first.opened))).conversationId;
}
