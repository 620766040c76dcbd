import type { Stream } from '../../ports/event-log.js';

/** The names of one store's streams, in a server that other stores and applications may share. */
export class StreamNames {
  readonly logPrefix: string;
  readonly stagingPrefix: string;
  /** Exists in the server that the store was written with, and in no other. */
  readonly marker: string;
  /** Takes the writes that test whether a node leads. */
  readonly probe: string;

  constructor(storeId: string) {
    this.logPrefix = `turnlog-${storeId}-`;
    this.stagingPrefix = `turnlog_staged-${storeId}-`;
    this.marker = `turnlog_store-${storeId}`;
    this.probe = `turnlog_probe-${storeId}`;
  }

  of(stream: Stream): string {
    return `${this.logPrefix}${stream.id}-${stream.name}`;
  }

  streamOf(streamName: string): Stream {
    const dash = streamName.indexOf('-', this.logPrefix.length);
    return { id: Number(streamName.slice(this.logPrefix.length, dash)), name: streamName.slice(dash + 1) };
  }
}
