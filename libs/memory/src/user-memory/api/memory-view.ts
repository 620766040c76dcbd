import { type ResponseOf, timeOf, TurnlogError } from '#contracts';
import { publicId } from '#conversation';
import type { RememberedUser } from '../memories/remembered-user.js';
import type { UserMemory } from '../memories/user-memory.js';
import { idOf } from '../sources/mentions.js';

export type MemoryView = ResponseOf<'addMemory'>;

export function memoryView(user: RememberedUser, memory: UserMemory): MemoryView {
  const { latest, speaker } = memory;
  const { streamId, tag, turn, messageId, text, sentAt, note } = latest;
  const by = user.memories.supersession(memory)?.by;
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

export function unknownMemory(path: string): TurnlogError {
  return new TurnlogError('not_found', `${path}: this user has no such memory.`, { path });
}
