import { z } from 'zod';
import { invalidField, type JsonObject } from '#contracts';
import type { History, LeftOut } from './history.js';
import { listOf, optionalId, optionalTime, parseRecord } from './record-fields.js';
import { readMessageList } from './message-list.js';

const sessionsSchema = z.object({
  sessions: z.array(
    z.object({ sentAt: optionalTime, messages: z.array(z.unknown()), ids: listOf(optionalId) }),
  ),
});

/** One conversation that is held in dated parts, as memory benchmarks are. */
export function readSessions(record: JsonObject, leftOut: LeftOut): History {
  const { sessions } = parseRecord(sessionsSchema, record);
  for (const [index, { ids, messages }] of sessions.entries()) {
    if (ids.length === 0 || ids.length === messages.length) continue;
    throw invalidField(
      `sessions[${index}].ids`,
      `has ${ids.length} entries for ${messages.length} messages.`,
    );
  }
  return readMessageList(
    {
      ...record,
      messages: sessions.flatMap(({ messages }) => messages),
      sentAt: sessions.flatMap(({ messages, sentAt }) => messages.map(() => sentAt)),
      sourceIds: sessions.flatMap(({ messages, ids }) => messages.map((_, index) => ids[index])),
    },
    leftOut,
  );
}
