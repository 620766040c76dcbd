import type { ResponseOf } from '#contracts';
import { Catalog } from '../catalog/catalog.js';
import { type Call, Conversations, HandlesCommand, HandlesQuery, Ports } from '../core/index.js';
import { UserErasures } from './user-erasures.js';

/** Long enough to delete most users' conversations. After it, the answer says `running`. */
const maxWaitMs = 10_000;

@HandlesCommand('deleteUser')
export class DeleteUserHandler {
  constructor(
    private readonly ports: Ports,
    private readonly catalog: Catalog,
    private readonly conversations: Conversations,
    private readonly erasures: UserErasures,
  ) {}

  async execute({ caller, request }: Call<'deleteUser'>): Promise<ResponseOf<'deleteUser'>> {
    const { clock, store } = this.ports;
    const streamIds: number[] = [];
    for await (const { events } of this.catalog.streams(caller.tenant, request)) streamIds.push(events.id);
    const log = await this.conversations.findUserLog(caller.tenant, request.userId);
    const { erasureId, ended } = await this.erasures.start(caller, {
      streamIds,
      logId: log?.streams.events.id,
      userDigest: store.directory.digest(caller.tenant, request.userId).toString('base64'),
    });

    const waiting = new AbortController();
    void ended.then(() => waiting.abort());
    await clock.sleep(maxWaitMs, waiting.signal);
    return this.erasures.progressOf(caller.tenant, erasureId);
  }
}

@HandlesQuery('getErasure')
export class GetErasureHandler {
  constructor(private readonly erasures: UserErasures) {}

  execute({ caller, request }: Call<'getErasure'>): Promise<ResponseOf<'getErasure'>> {
    return this.erasures.progressOf(caller.tenant, request.erasureId);
  }
}
