import type { ResponseOf } from '#contracts';
import { type Call, HandlesQuery, invalidCursor, pageSize } from '../../core/index.js';
import { RememberedUsers } from '../memories/remembered-users.js';
import { type MemoryView, memoryViews } from './memory-view.js';

@HandlesQuery('listMemories')
export class ListMemoriesHandler {
  constructor(private readonly users: RememberedUsers) {}

  async execute({ caller, request }: Call<'listMemories'>): Promise<ResponseOf<'listMemories'>> {
    const start = request.cursor === undefined ? undefined : readCursor(request.cursor);
    const user = await this.users.current({ tenant: caller.tenant, userId: request.userId });
    const memories: MemoryView[] = [];
    for await (const { view, place } of memoryViews(user, start)) {
      if (view.status !== (request.status ?? view.status)) continue;
      if (memories.length === pageSize(request)) return { memories, nextCursor: place.join('_') };
      memories.push(view);
    }
    return { memories };
  }
}

/** A cursor is the place of the first memory of its page, so that it outlasts that memory. */
function readCursor(cursor: string): number[] {
  if (!/^-?\d{1,16}(?:_\d{1,16}){4}$/.test(cursor)) throw invalidCursor();
  return cursor.split('_').map(Number);
}
