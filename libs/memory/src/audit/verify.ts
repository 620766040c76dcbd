import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ConversationStreams } from '#store';
import { ApiQuery } from '../api/call.js';
import { conversationNotFound } from '../conversations/conversation.js';
import { openedPagesOf, pagesOf } from '../log/read-stream.js';
import { Ports } from '../ports.js';
import { LogCheck, type StreamName, type Verdict } from './log-check.js';

export class Verify extends ApiQuery<'verify'> {}

/** Reads the store itself. A cache or a snapshot would vouch for bytes that it has not seen. */
@QueryHandler(Verify)
export class VerifyHandler implements IQueryHandler<Verify> {
  constructor(private readonly ports: Ports) {}

  async execute({ call: { caller, request } }: Verify): Promise<Verdict> {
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
    const to = (await store.log.readLast(streams[name]))?.revision ?? 0;
    for await (const page of openedPagesOf(store, streams[name], to)) {
      if (!page.every(({ stored, opened }) => check.add(name, stored, opened !== undefined))) return;
    }
    if (check.revisionOf(name) < to) check.fail(name, 'It is missing or out of place.');
  }
}
