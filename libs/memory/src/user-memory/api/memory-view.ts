import { type ResponseOf, timeOf, TurnlogError } from '#contracts';
import { publicId } from '#conversation';
import { giveWay } from '#pacing';
import { batchesOf } from '../../core/index.js';
import type { MemorySet } from '../memories/memory-set.js';
import type { RememberedUser } from '../memories/remembered-user.js';
import type { UserMemory } from '../memories/user-memory.js';
import { comparePlaces, idOf } from '../sources/mentions.js';

const viewsPerStep = 64;

export type MemoryView = ResponseOf<'addMemory'>;

export function memoryView(user: RememberedUser, set: MemorySet, memory: UserMemory): MemoryView {
  const { latest, speaker } = memory;
  const { streamId, tag, turn, messageId, text, sentAt, note } = latest;
  const by = set.supersession(memory)?.by;
  return {
    memoryId: idOf(latest),
    text,
    paraphrase: note?.paraphrase,
    status: by ? 'superseded' : 'current',
    sentAt: timeOf(sentAt),
    ...(messageId !== undefined && {
      conversationId: user.lender(streamId)?.conversationId,
      turn,
      messageId: publicId({ head: { tag } }, 'message', messageId),
    }),
    speaker,
    supersededBy: by && idOf(by.latest),
  };
}

/** Newest first. Finding what supersedes each of thousands takes a while, so other requests run meanwhile. */
export async function* memoryViews(
  user: RememberedUser,
  from?: readonly number[],
): AsyncGenerator<{ view: MemoryView; place: readonly number[] }> {
  const set = user.memories;
  const wanted = set.oldestFirst
    .filter(({ latest }) => !from || comparePlaces(latest.place, from) <= 0)
    .reverse();
  for (const batch of batchesOf(wanted, viewsPerStep)) {
    for (const memory of batch) yield { view: memoryView(user, set, memory), place: memory.latest.place };
    await giveWay();
  }
}

export function unknownMemory(path: string): TurnlogError {
  return new TurnlogError('not_found', `${path}: this user has no such memory.`, { path });
}
