import {
  streamNameFilter,
  type AllStreamResolvedEvent,
  type Position as LogPosition,
  type RecordedEvent,
} from '@eventstore/db-client';
import type { HintSource } from '../../ports/append-hints.js';
import { failWhenSilent, inlineBytesOf, recordBytesPerRead } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { placeOf } from './records.js';
import type { StreamNames } from './stream-names.js';

/** In multiples of the 32 events that the server scans at a time. */
const checkpointInterval = 8;
/** Bounds one call's scan through the events of other applications. */
const checkpointsPerCall = 100;

export interface CatchUp {
  readonly records: readonly { readonly record: RecordedEvent; readonly position: LogPosition }[];
  /** A place after the last record, up to which the server found no other. */
  readonly scannedTo: LogPosition | undefined;
  /** The furthest place that the server named. Unlike `scannedTo`, it may be where the next record will be. */
  readonly stoppedAt: LogPosition | undefined;
  readonly caughtUp: boolean;
}

/** A follower's position once it has taken the whole page. Undefined if it has not moved. */
export function positionAfter({ records, scannedTo }: CatchUp): LogPosition | undefined {
  return scannedTo ?? records.at(-1)?.position;
}

/**
 * Subscribes after `from` until the records hold more than `eventLimit` events, or the server has no more.
 * A subscription that starts within the call is what proves that `caughtUp` covers every earlier append.
 */
export function catchUp(
  connection: Connection,
  prefix: string,
  from: LogPosition | undefined,
  eventLimit: number,
): Promise<CatchUp> {
  const { options } = connection;
  return connection.call(
    (client) =>
      new Promise((resolve, reject) => {
        const records: CatchUp['records'][number][] = [];
        let checkpoints: LogPosition[] = [];
        let eventCount = 0;
        let bytes = 0;
        let isOver = false;

        const end = (settle: () => void): void => {
          if (isOver) return;
          isOver = true;
          clearTimeout(timer);
          subscription.unsubscribe().catch(() => {});
          subscription.resume();
          settle();
        };
        const furthest = (): LogPosition | undefined =>
          checkpoints.at(-1) ?? records.at(-1)?.position ?? from;
        const fail = (error: Error): void => end(() => reject(error));
        // Some servers end a catch-up with a checkpoint where the next event is yet to be written. A
        // subscription from there would skip that event, so a checkpoint counts only once another follows.
        const finish = (caughtUp: boolean): void =>
          end(() => resolve({ records, scannedTo: checkpoints.at(-2), stoppedAt: furthest(), caughtUp }));
        // Checkpoints and `caughtUp` overtake the events in the client's buffer, so both drain it first.
        const drain = (): void => {
          while (!isOver) {
            timer.refresh();
            const next = subscription.read() as AllStreamResolvedEvent | null;
            if (!next?.event) return;
            records.push({ record: next.event, position: next.event.position });
            checkpoints = [];
            const { first, last } = placeOf(next.event);
            eventCount += last - first + 1;
            bytes += inlineBytesOf(next.event);
            if (eventCount > eventLimit || bytes >= recordBytesPerRead) finish(false);
          }
        };
        const checkpointReached = (_: unknown, position: LogPosition): void => {
          drain();
          if (position.commit > (furthest()?.commit ?? -1n)) checkpoints.push(position);
          if (checkpoints.length >= checkpointsPerCall) finish(false);
        };

        const filter = streamNameFilter({ prefixes: [prefix], checkpointInterval, checkpointReached });
        const subscription = client.subscribeToAll({ ...options, fromPosition: from ?? 'start', filter });
        const timer = failWhenSilent(fail);
        subscription.on('readable', drain);
        subscription.on('caughtUp', () => {
          drain();
          finish(true);
        });
        subscription.on('error', fail);
        subscription.on('end', () => fail(new Error('the subscription ended early')));
      }),
    '$all',
  );
}

/** A live subscription that only tells which stream has grown. */
export function watchAppends(
  connection: Connection,
  names: StreamNames,
  onAppend: (streamId?: number) => void,
): HintSource {
  const client = connection.client();
  const filter = streamNameFilter({ prefixes: [names.logPrefix], checkpointInterval });
  const subscription = client.subscribeToAll({ ...connection.options, fromPosition: 'end', filter });
  subscription.on('data', ({ event }) => onAppend(event && names.streamOf(event.streamId).id));
  // Whatever was appended while there was no subscription gave no hint.
  subscription.on('confirmation', () => onAppend());
  subscription.on('error', (error) => connection.failed(client, error));
  return {
    ended: new Promise((resolve) => subscription.on('error', resolve).on('end', () => resolve(undefined))),
    stop: () => void subscription.unsubscribe().catch(() => {}),
  };
}
