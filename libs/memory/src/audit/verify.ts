import type { ConversationStreams } from '#store';
import {
  type Call,
  conversationNotFound,
  HandlesQuery,
  lastRevision,
  openedPagesOf,
  pagesOf,
  Ports,
} from '../core/index.js';
import { LogCheck, type StreamName, type Verdict } from './log-check.js';

/** Reads the store itself. A cache or a snapshot could hide damage to the stored bytes. */
@HandlesQuery('verify')
export class VerifyHandler {
  constructor(private readonly ports: Ports) {}

  async execute({ caller, request }: Call<'verify'>): Promise<Verdict> {
    const { directory, log } = this.ports.store;
    const streams = await directory.find(caller.tenant, request.conversationId);
    if (!streams) throw conversationNotFound();
    const check = new LogCheck(request);
    await this.read(check, streams, 'receipts');
    await this.read(check, streams, 'events');

    // A key that was found missing may belong to an erasure that was logged in the meantime.
    for await (const page of pagesOf(log, streams.events, { from: check.revisionOf('events') + 1 })) {
      for (const stored of page) check.noteErasure(stored);
    }
    const last = await log.readLast(streams.events);
    if (last ? last.type === 'ConversationDeleted' : request.headHash === undefined)
      throw conversationNotFound();
    return check.verdict();
  }

  private async read(check: LogCheck, streams: ConversationStreams, name: StreamName): Promise<void> {
    const { store } = this.ports;
    const to = await lastRevision(store.log, streams[name]);
    for await (const page of openedPagesOf(store, streams[name], to)) {
      if (!page.every(({ stored, opened }) => check.add(name, stored, opened !== undefined))) return;
    }
    if (check.revisionOf(name) < to) check.fail(name, 'It is missing or out of place.');
  }
}
