import { CommandHandler, type ICommandHandler, type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { type ResponseOf, TurnlogError } from '#contracts';
import { ApiCommand, ApiQuery } from '../api/call.js';
import { Ports } from '../ports.js';
import { Catalog } from '../profile/catalog.js';
import { UserErasures } from './user-erasures.js';

/** Most users' conversations are gone by then. Otherwise the answer says `running`. */
const maxWaitMs = 10_000;

async function progressOf(
  erasures: UserErasures,
  tenant: string,
  erasureId: string,
): Promise<ResponseOf<'getErasure'>> {
  const erasure = await erasures.find(tenant, erasureId);
  if (erasure) return erasure;
  throw new TurnlogError('not_found', 'erasureId: there is no such erasure.', { path: 'erasureId' });
}

export class DeleteUser extends ApiCommand<'deleteUser'> {}

@CommandHandler(DeleteUser)
export class DeleteUserHandler implements ICommandHandler<DeleteUser> {
  constructor(
    private readonly ports: Ports,
    private readonly catalog: Catalog,
    private readonly erasures: UserErasures,
  ) {}

  async execute({ call: { caller, request } }: DeleteUser): Promise<ResponseOf<'deleteUser'>> {
    const { clock } = this.ports;
    const streamIds: number[] = [];
    for await (const { events } of this.catalog.streams(caller.tenant, request)) streamIds.push(events.id);
    const { erasureId, ended } = await this.erasures.start(caller, streamIds);

    const waiting = new AbortController();
    void ended.then(() => waiting.abort());
    await clock.sleep(maxWaitMs, waiting.signal);
    return progressOf(this.erasures, caller.tenant, erasureId);
  }
}

export class GetErasure extends ApiQuery<'getErasure'> {}

@QueryHandler(GetErasure)
export class GetErasureHandler implements IQueryHandler<GetErasure> {
  constructor(private readonly erasures: UserErasures) {}

  execute({ call: { caller, request } }: GetErasure): Promise<ResponseOf<'getErasure'>> {
    return progressOf(this.erasures, caller.tenant, request.erasureId);
  }
}
