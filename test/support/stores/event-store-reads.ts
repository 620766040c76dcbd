import sharedPb from '@eventstore/db-client/generated/shared_pb.js';
import streamsPb, {
  type ReadReq,
  type ReadResp as Response,
} from '@eventstore/db-client/generated/streams_pb.js';
import { status, type ServerWritableStream } from '@grpc/grpc-js';
import type { EventStoreData, Recorded } from './event-store-data.js';

const { StreamIdentifier, UUID } = sharedPb;
const { ReadResp } = streamsPb;

export type ReadCall = ServerWritableStream<ReadReq, Response>;

export function nameOf(identifier: { getStreamName_asU8(): Uint8Array } | undefined) {
  return Buffer.from(identifier!.getStreamName_asU8()).toString();
}

function eventMessage(record: Recorded) {
  const event = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(record.id))
    .setStreamIdentifier(new StreamIdentifier().setStreamName(Buffer.from(record.stream)))
    .setStreamRevision(String(record.revision))
    .setCommitPosition(String(record.position))
    .setPreparePosition(String(record.position))
    .setCustomMetadata(record.metadata)
    .setData(record.data);
  event.getMetadataMap().set('type', record.type).set('content-type', record.contentType);
  event.getMetadataMap().set('created', String(BigInt(Date.now()) * 10_000n));
  return new ReadResp().setEvent(
    new ReadResp.ReadEvent().setEvent(event).setCommitPosition(String(record.position)),
  );
}

function checkpointMessage(position: number) {
  const at = String(position);
  return new ReadResp().setCheckpoint(new ReadResp.Checkpoint().setCommitPosition(at).setPreparePosition(at));
}

/** Reads start inclusive. With `breakAfter`, the call fails after that many events. */
export function readStream(call: ReadCall, data: EventStoreData, breakAfter?: number) {
  const options = call.request.getOptions()!;
  const from = options.getStream()!;
  const records = data.read(nameOf(from.getStreamIdentifier()));
  if (!records) {
    const notFound = new ReadResp.StreamNotFound().setStreamIdentifier(from.getStreamIdentifier());
    call.write(new ReadResp().setStreamNotFound(notFound));
    return void call.end();
  }
  const start = from.hasEnd() ? Infinity : Number(from.getRevision());
  const isBackwards = options.getReadDirection() === streamsPb.ReadReq.Options.ReadDirection.BACKWARDS;
  const range = isBackwards
    ? records.filter(({ revision }) => revision <= start).reverse()
    : records.filter(({ revision }) => revision >= start);
  for (const record of range.slice(0, breakAfter ?? Number(options.getCount())))
    call.write(eventMessage(record));
  if (breakAfter === undefined) call.end();
  else call.emit('error', { code: status.UNAVAILABLE, details: 'The server is shutting down.' });
}

/** A read of `$all` starts at a place between two records, so only a forward one holds the record there. */
export function readAll(call: ReadCall, data: EventStoreData) {
  const options = call.request.getOptions()!;
  const from = options.getAll()!;
  const start = from.hasEnd() ? data.end : Number(from.getPosition()?.getCommitPosition() ?? 0);
  const isBackwards = options.getReadDirection() === streamsPb.ReadReq.Options.ReadDirection.BACKWARDS;
  const range = isBackwards
    ? data.all.filter(({ position }) => position < start).reverse()
    : data.all.filter(({ position }) => position >= start);
  for (const record of range.slice(0, Number(options.getCount()))) call.write(eventMessage(record));
  call.end();
}

/**
 * Subscriptions start exclusive, also from past the end of the log: live events before that place are skipped.
 * With `checkpointsAhead`, catch-up ends at a place that has no event yet.
 */
export function subscribeToAll(call: ReadCall, data: EventStoreData, checkpointsAhead: boolean) {
  const options = call.request.getOptions()!;
  const from = options.getAll()!;
  const filter = options.getFilter()!;
  const prefixes = filter.getStreamIdentifier()!.getPrefixList();
  const scansPerCheckpoint = 32 * filter.getCheckpointintervalmultiplier();
  const after = from.hasPosition() ? Number(from.getPosition()!.getCommitPosition()) : -1;
  let next = from.hasEnd()
    ? data.all.length
    : data.all.findLastIndex(({ position }) => position <= after) + 1;
  let scanned = 0;
  const send = () => {
    for (; next < data.all.length; next++) {
      const record = data.all[next]!;
      if (record.position <= after) continue;
      if (prefixes.some((prefix) => record.stream.startsWith(prefix))) call.write(eventMessage(record));
      if (++scanned % scansPerCheckpoint === 0) call.write(checkpointMessage(record.position));
    }
  };

  const confirmation = new ReadResp.SubscriptionConfirmation().setSubscriptionId(crypto.randomUUID());
  call.write(new ReadResp().setConfirmation(confirmation));
  send();
  call.write(checkpointMessage(checkpointsAhead ? data.end : data.all.at(-1)!.position));
  call.write(new ReadResp().setCaughtUp(new ReadResp.CaughtUp()));
  data.on('appended', send);
  call.on('cancelled', () => data.off('appended', send));
}
