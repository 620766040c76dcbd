import { allBorrowed, type Borrowed, memoryIdOf } from '#context';
import { type ResponseOf, timeOf } from '#contracts';
import { publicId } from '#conversation';
import type { ConversationStreams } from '#store';
import {
  type Call,
  conversationIdOf,
  Conversations,
  HandlesQuery,
  inBatches,
  invalidCursor,
  pageSize,
  Projector,
  unlessDeleted,
  userIdOf,
} from '../../core/index.js';
import { receiptsWithin } from '../../receipts/receipt-log.js';
import { RememberedUsers } from '../memories/remembered-users.js';
import { idOf } from '../sources/mentions.js';
import { unknownMemory } from './memory-view.js';

type Answer = ResponseOf<'listMemoryReceipts'>;

/** By conversation, the oldest first. A cursor is the stream and the revision of the first receipt of its page. */
@HandlesQuery('listMemoryReceipts')
export class ListMemoryReceiptsHandler {
  constructor(
    private readonly users: RememberedUsers,
    private readonly projector: Projector,
    private readonly conversations: Conversations,
  ) {}

  async execute({ caller, request }: Call<'listMemoryReceipts'>): Promise<Answer> {
    const { tenant } = caller;
    const [startStream = 0, startReceipt = 0] = readCursor(request.cursor);
    const standing = await this.idsOf(tenant, request);
    const memoryIds = new Set([request.memoryId, ...standing]);
    const isMemory = (line: Borrowed): boolean => line.isMemory && memoryIds.has(memoryIdOf(line));
    const receipts: Answer['receipts'] = [];
    for (const { streams, firstReceipt } of await this.conversationsUsing(tenant, memoryIds)) {
      const { id } = streams.events;
      if (id < startStream) continue;
      const conversation = await this.conversations.at(streams);
      const conversationId = await unlessDeleted(conversation, () => conversationIdOf(conversation));
      if (!conversation.exists || conversationId === undefined) continue;
      // Once its source is gone, only the prompts that carried a memory tell whose it was.
      if (
        standing.length === 0 &&
        (await unlessDeleted(conversation, () => userIdOf(conversation))) !== request.userId
      )
        continue;
      const first = Math.max(firstReceipt, id === startStream ? startReceipt : 0);
      for await (const { revision, recordedAt, data } of receiptsWithin(conversation, {
        first,
        last: Infinity,
      })) {
        if (!allBorrowed(data.selection).some(isMemory)) continue;
        if (receipts.length === pageSize(request)) return { receipts, nextCursor: `${id}_${revision}` };
        const receiptId = publicId(conversation.state, 'receipt', revision);
        receipts.push({ conversationId, receiptId, recordedAt: timeOf(recordedAt) });
      }
    }
    if (receipts.length === 0 && standing.length === 0 && request.cursor === undefined)
      throw unknownMemory('memoryId');
    return { receipts };
  }

  /** Those of each time that it was said. An auditor may also ask after a memory that has been forgotten. */
  private async idsOf(
    tenant: string,
    { userId, memoryId }: { userId: string; memoryId: string },
  ): Promise<string[]> {
    const { memories } = await this.users.current({ tenant, userId });
    const key = memories.forgotten.find((mention) => idOf(mention) === memoryId)?.key;
    const mentions =
      memories.find(memoryId)?.memory.mentions ?? memories.forgotten.filter((mention) => mention.key === key);
    return mentions.map(idOf);
  }

  private async conversationsUsing(
    tenant: string,
    memoryIds: Iterable<string>,
  ): Promise<{ streams: ConversationStreams; firstReceipt: number }[]> {
    const uses = await this.projector.read((projections) =>
      inBatches(memoryIds, (memoryId) => projections.conversationsUsingMemory(tenant, memoryId)),
    );
    const latestFirst = uses.flat().sort((a, b) => b.firstReceipt - a.firstReceipt);
    const byStream = new Map(latestFirst.map((use) => [use.streams.events.id, use]));
    return [...byStream.values()].sort((a, b) => a.streams.events.id - b.streams.events.id);
  }
}

function readCursor(cursor: string | undefined): number[] {
  if (cursor !== undefined && !/^\d{1,15}_\d{1,15}$/.test(cursor)) throw invalidCursor();
  return cursor?.split('_').map(Number) ?? [];
}
