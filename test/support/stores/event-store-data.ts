import { EventEmitter } from 'node:events';

export interface Proposed {
  readonly id: string;
  readonly type: string;
  readonly contentType: string;
  readonly metadata: Uint8Array;
  readonly data: Uint8Array;
}

export interface Recorded extends Proposed {
  readonly stream: string;
  readonly revision: number;
  /** A byte offset. */
  readonly position: number;
}

export function sizeOf(event: Proposed) {
  return event.data.length + event.metadata.length + 2 * event.type.length;
}

/** The log of an EventStoreDB cluster, with the server's rules for expected revisions and repeated ids. */
export class EventStoreData extends EventEmitter {
  readonly all: Recorded[] = [];
  /** Where the next event will be written. */
  end = 0;
  private readonly streams = new Map<string, Recorded[]>();
  private readonly hiddenBefore = new Map<string, number>();

  /** Undefined for a stream that is missing or deleted. */
  read(stream: string) {
    const visible = this.streams.get(stream)?.slice(this.hiddenBefore.get(stream));
    return visible?.length ? visible : undefined;
  }

  /** Answers the last event's record, or undefined for a mismatch. No stream is revision -1. */
  append(stream: string, expected: number | 'any', events: readonly Proposed[]) {
    const records = this.streams.get(stream) ?? [];
    const isAtHead =
      expected === 'any' || expected === records.length - 1 || (expected === -1 && !this.read(stream));
    if (!isAtHead) {
      const isRepeat = events.every((event, index) => records[expected + 1 + index]?.id === event.id);
      return isRepeat ? records[expected + events.length] : undefined;
    }
    this.streams.set(stream, records);
    for (const event of events) {
      const record = { ...event, stream, revision: records.length, position: this.end };
      this.end += sizeOf(event) + 100;
      records.push(record);
      this.all.push(record);
    }
    this.emit('appended');
    return records.at(-1);
  }

  /** The log as it is now, for `restore`. */
  backUp(): readonly Recorded[] {
    return [...this.all];
  }

  /** Later events take the positions and revisions of those that are lost. */
  restore(backup: readonly Recorded[]) {
    this.all.length = 0;
    this.end = 0;
    this.streams.clear();
    for (const record of backup) this.append(record.stream, 'any', [record]);
  }

  /** A place inside the log where no record starts. One past the end is not refused. */
  isInvalid(position: number) {
    return position < this.end && !this.all.some((record) => record.position === position);
  }

  /** A soft delete: the events stay in `$all`. */
  delete(stream: string) {
    this.hiddenBefore.set(stream, this.streams.get(stream)?.length ?? 0);
    this.appendForeign(`$$${stream}`, 1);
  }

  /** What the server itself, or another application, writes. */
  appendForeign(stream: string, count: number, dataBytes = 2) {
    const bytes = { metadata: new Uint8Array(), data: Buffer.from('{}'.padEnd(dataBytes)) };
    const events = Array.from({ length: count }, () => ({
      id: crypto.randomUUID(),
      type: '$foreign',
      contentType: 'application/json',
      ...bytes,
    }));
    this.append(stream, 'any', events);
  }
}
