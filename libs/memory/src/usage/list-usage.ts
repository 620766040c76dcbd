import { invalidField, type ResponseOf } from '#contracts';
import { dateOf, dayMs, dayOf } from '#conversation';
import type { UsageQuery } from '#store';
import { type Call, HandlesQuery, invalidCursor, pageSize, Ports, ReportProjector } from '../core/index.js';

type Place = UsageQuery['from'];

@HandlesQuery('listUsage')
export class ListUsageHandler {
  constructor(
    private readonly ports: Ports,
    private readonly projector: ReportProjector,
  ) {}

  async execute({ caller, request }: Call<'listUsage'>): Promise<ResponseOf<'listUsage'>> {
    const { since = -Number.MAX_SAFE_INTEGER, until = Number.MAX_SAFE_INTEGER, cursor } = request;
    if (dayOf(until) < dayOf(since)) throw invalidField('until', 'is on an earlier day than since.');
    const from = cursor === undefined ? { day: dayOf(since), model: '' } : placeOf(cursor);
    const size = pageSize(request);
    const query = { tenant: caller.tenant, from, lastDay: dayOf(until), limit: size + 1 };
    const rows = await this.projector.read(() => this.ports.store.usage.list(query));
    const next = rows[size];
    return {
      usage: rows.slice(0, size).map(({ day, model, ...counts }) => ({
        day: dateOf(day * dayMs),
        model: model || undefined,
        ...counts,
      })),
      nextCursor: next && `${next.day}.${Buffer.from(next.model).toString('base64url')}`,
    };
  }
}

function placeOf(cursor: string): Place {
  const [, day, model = ''] = /^(\d{1,9})\.([\w-]*)$/.exec(cursor) ?? [];
  if (day === undefined) throw invalidCursor();
  return { day: Number(day), model: Buffer.from(model, 'base64url').toString() };
}
