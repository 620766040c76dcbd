import { Readable } from 'node:stream';
import { erasedSchema, type ResponseOf } from '#contracts';
import { type Envelope, eraseAgain } from '#conversation';
import type { StoredEvent, Stream } from '#store';
import {
  type Call,
  type Caller,
  Conversations,
  decodeEvent,
  defaultTenant,
  HandlesCommand,
  HandlesQuery,
  pagesOf,
  parsedLines,
  Ports,
  Projector,
} from '../core/index.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';
import { type Erased, erasedList } from './erased-list.js';
import { Eraser } from './eraser.js';

/** A backup holds every tenant, so the operator's list must too. */
function mayAccess({ tenant, scopes }: Caller, owner: string): boolean {
  return tenant === owner || (tenant === defaultTenant && scopes.includes('admin'));
}

@HandlesQuery('listErasures')
export class ListErasuresHandler {
  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
  ) {}

  async execute({ caller, request }: Call<'listErasures'>): Promise<AsyncIterable<Erased>> {
    await this.projector.catchUp();
    const { since = 0 } = request;
    const all = await erasedList(this.ports.store);
    return Readable.from(
      all.filter(({ tenant, erasedAt }) => mayAccess(caller, tenant) && Date.parse(erasedAt) >= since),
    );
  }
}

@HandlesCommand('applyErasures')
export class ApplyErasuresHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly eraser: Eraser,
  ) {}

  async execute({ caller, lines }: Call<'applyErasures'>): Promise<ResponseOf<'applyErasures'>> {
    const counts = { applied: 0, skipped: 0 };
    for await (const erased of parsedLines(lines, erasedSchema))
      counts[(await this.apply(caller, erased)) ? 'applied' : 'skipped']++;
    await this.ports.store.keys.purged();
    return counts;
  }

  private async apply(caller: Caller, erased: Erased): Promise<boolean> {
    const { store } = this.ports;
    const streams = await store.directory.ofStream(erased.streamId);
    if (streams?.events.name !== erased.streamName || !mayAccess(caller, streams.tenant)) return false;
    const conversation = await this.conversations.at(streams);
    if (!conversation.exists) return false;
    if (erased.kind === 'deletion') return this.eraser.delete(conversation, caller.actor).then(() => true);

    const erasedAt = Date.parse(erased.erasedAt);
    const named = await this.recordedBy(erasedAt, streams.events, erased.revisions, decodeEvent);
    const inputs = await this.recordedBy(
      Date.parse(erased.receiptsRecordedBy ?? erased.erasedAt),
      streams.receipts,
      erased.receiptRevisions,
      decodeReceiptEvent,
    );
    const inputRevisions = inputs.map(({ revision }) => revision);
    const events = await this.eraser.commit(conversation, caller.actor, ({ state }) =>
      eraseAgain(state, named, inputRevisions),
    );
    return events.length > 0;
  }

  /** A store that has served since its restore has given the same revisions to new events, which must stay. */
  private async recordedBy<Event extends Envelope>(
    time: number,
    stream: Stream,
    runs: Erased['revisions'],
    decode: (stored: StoredEvent) => Event,
  ): Promise<Event[]> {
    const events: Event[] = [];
    for (const { first, last } of runs) {
      const pages = pagesOf(this.ports.store.log, stream, { from: Math.max(1, first), to: last });
      for await (const page of pages)
        events.push(...page.map(decode).filter(({ recordedAt }) => recordedAt <= time));
    }
    return events;
  }
}
