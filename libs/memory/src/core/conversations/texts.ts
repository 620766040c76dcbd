import { z } from 'zod';
import { readableMessages, type StoredMessages, type Turn, uiCopiesOf } from '#conversation';
import { giveWay } from '#pacing';
import type { Content } from '../log/content.js';
import { batchesOf } from '../steps/batches.js';
import type { Conversation, ReadableConversation } from './conversation.js';

const turnsPerScan = 64;

/** The content of the events that hold one free text. */
export const textSchemas = {
  started: z.object({ conversationId: z.string() }),
  user: z.object({ userId: z.string().nullable() }),
  pin: z.object({ text: z.string() }),
  memory: z.object({ text: z.string() }),
  sweep: z.object({ text: z.string(), reason: z.string() }),
  reason: z.object({ reason: z.string() }),
  failure: z.object({ detail: z.string() }),
};

function revisionsIn(turns: Iterable<Turn>): number[] {
  return Array.from(turns).flatMap((turn) => readableMessages(turn).map((entry) => entry.revision));
}

export async function storedMessages(
  conversation: Conversation,
  turns: Iterable<Turn>,
): Promise<StoredMessages> {
  const contents = await conversation.contents.read(revisionsIn(turns));
  return new Map(Array.from(contents, ([revision, content]) => [revision, content.asMessage.message]));
}

/** The same, and their UI copies by the revisions of those. */
export async function storedWithUiCopies(
  conversation: Conversation,
  turns: readonly Turn[],
): Promise<StoredMessages> {
  const copies = turns.flatMap((turn) =>
    uiCopiesOf(conversation.state, turn).map(({ revision }) => revision),
  );
  const contents = await conversation.contents.read([...revisionsIn(turns), ...copies]);
  return new Map(Array.from(contents, ([revision, { message }]) => [revision, message]));
}

/** The readable messages of the turns in order, with few of them in memory at a time. */
export async function* scanMessages(
  conversation: Conversation,
  turns: Iterable<Turn>,
): AsyncGenerator<Content['asMessage']> {
  let batches = 0;
  for (const batch of batchesOf(turns, turnsPerScan)) {
    if (batches++ > 0) await giveWay();
    for await (const content of conversation.contents.scan(revisionsIn(batch)))
      if (content) yield content.asMessage;
  }
}

export async function userIdOf(conversation: ReadableConversation): Promise<string | undefined> {
  const content = await conversation.contents.readOne(conversation.state.head.userRevision);
  return content?.as(textSchemas.user).userId ?? undefined;
}

export async function conversationIdOf(conversation: ReadableConversation): Promise<string> {
  return (await conversation.contents.readOne(1))?.as(textSchemas.started).conversationId ?? '';
}
