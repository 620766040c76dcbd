import type { Readable } from 'node:stream';
import {
  jsonEvent,
  StreamNotFoundError,
  WrongExpectedVersionError,
  type EventData,
  type EventStoreDBClient,
  type ReadAllOptions,
  type ReadStreamOptions,
  type RecordedEvent,
  type ResolvedEvent,
  type StreamingRead,
} from '@eventstore/db-client';
import { silenceMs, type Connection } from './connection.js';
import type { Target } from './failures.js';

/** A read of many records stops once the sum of their `inlineBytesOf` reaches this. */
export const recordBytesPerRead = 4 * 1024 * 1024;

export function inlineBytesOf(record: RecordedEvent): number {
  return record.isJson ? 0 : (record.data as Uint8Array).length;
}

/** Reads and subscriptions have no deadline in the client, and discovery comes before that of an append. */
export function failWhenSilent(fail: (error: Error) => void): NodeJS.Timeout {
  return setTimeout(() => fail(new Error(`no answer for ${silenceMs} ms`)), silenceMs);
}

/** A stream that does not exist reads as empty. */
export function readRecords(
  connection: Connection,
  streamName: string,
  range: Pick<ReadStreamOptions, 'fromRevision' | 'direction' | 'maxCount'>,
  maxBytes?: number,
): Promise<RecordedEvent[]> {
  return collect(
    connection,
    'stream',
    (client) => client.readStream(streamName, { ...connection.options, ...range }),
    maxBytes,
  );
}

/** The server bounds a read only by count, so it is cancelled after the record that reaches `maxBytes`. */
function collect(
  connection: Connection,
  target: Target,
  startRead: (client: EventStoreDBClient) => StreamingRead<ResolvedEvent>,
  maxBytes = Infinity,
): Promise<RecordedEvent[]> {
  return connection.call(async (client) => {
    const read = startRead(client);
    const timer = failWhenSilent((error) => (read as Readable).destroy(error));
    const records: RecordedEvent[] = [];
    let bytes = 0;
    // An error that comes after the loop has ended must still have a listener.
    read.on('error', () => {});
    try {
      for await (const { event } of read as AsyncIterable<ResolvedEvent>) {
        timer.refresh();
        if (!event) continue;
        records.push(event);
        if ((bytes += inlineBytesOf(event)) < maxBytes) continue;
        read.cancel().catch(() => {});
        break;
      }
    } catch (error) {
      read.cancel().catch(() => {});
      if (!(error instanceof StreamNotFoundError)) throw error;
    } finally {
      clearTimeout(timer);
    }
    return records;
  }, target);
}

/** The server's last record, whoever wrote it. */
export async function readNewest(connection: Connection): Promise<RecordedEvent | undefined> {
  const range = { fromPosition: 'end', direction: 'backwards', maxCount: 1 } as const;
  return (await readAll(connection, range))[0];
}

/** The records of all streams, other applications' too. The one at `fromPosition` is included. */
export function readAll(connection: Connection, range: ReadAllOptions): Promise<RecordedEvent[]> {
  return collect(connection, '$all', (client) => client.readAll({ ...connection.options, ...range }));
}

/**
 * Appends the records as numbers `first` onward, and answers false if the stream has another length. Every
 * attempt sends the same ids, so the server acknowledges one that it has already written.
 */
export async function appendRecords(
  connection: Connection,
  streamName: string,
  first: number,
  records: EventData[],
): Promise<boolean> {
  const expectedRevision = first === 0 ? 'no_stream' : BigInt(first - 1);
  try {
    const { success } = await connection.call((client) =>
      unlessSilent(client.appendToStream(streamName, records, { ...connection.options, expectedRevision })),
    );
    return success;
  } catch (error) {
    if (error instanceof WrongExpectedVersionError) return false;
    throw error;
  }
}

/** A write that means nothing, but that only the current leader can acknowledge. */
export async function writeProbe(connection: Connection, streamName: string): Promise<void> {
  const probe = jsonEvent({ type: 'Probe', data: {} });
  await connection.call((client) =>
    unlessSilent(client.appendToStream(streamName, probe, connection.options)),
  );
}

export async function deleteStream(connection: Connection, streamName: string): Promise<void> {
  await connection.call((client) => unlessSilent(client.deleteStream(streamName, connection.options)));
}

function unlessSilent<Result>(call: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = failWhenSilent(reject);
    call.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}
