import { AppendHints } from '../ports/append-hints.js';
import { checkNumbering, conflict } from '../ports/event-log-rules.js';
import type {
  FollowedEvents,
  NewEvent,
  Position,
  ReadRange,
  StoredEvent,
  Stream,
} from '../ports/event-log.js';
import { InFlight } from '../ports/in-flight.js';
import type { OpenLog } from '../sql/backend.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import type { Guard } from './agreement/agreement.js';
import { readNewest } from './client/calls.js';
import { cursorOf, hasReached, pageOf, positionOf } from './records/follow.js';
import { RecordWriter } from './records/record-writer.js';
import type { RecordAccess } from './records/stream-reader.js';
import { watchAppends } from './records/subscriptions.js';

export type LogParts = RecordAccess & { readonly keys: SqlKeyVault };

export class EventStoreLog implements OpenLog {
  private readonly inFlight = new InFlight();
  private readonly hints: AppendHints;
  private readonly writer: RecordWriter;

  constructor(
    private readonly parts: LogParts,
    private readonly guard: Guard,
  ) {
    const { connection, names, staging } = parts;
    this.writer = new RecordWriter(connection, staging);
    this.hints = new AppendHints(() =>
      watchAppends(connection, names, (streamId) => this.hints.notify(streamId)),
    );
  }

  append(stream: Stream, expectedRevision: number, events: readonly NewEvent[]): Promise<void> {
    return this.inFlight.run(async () => {
      checkNumbering(expectedRevision, events);
      if (events.length === 0) return;
      await this.guard.beforeWrite();
      const map = this.parts.reader.mapOf(stream);
      if (map.head.last < expectedRevision) await map.refresh();
      if (map.head.last !== expectedRevision) throw conflict(stream, expectedRevision);

      const to = { streamName: map.streamName, number: map.head.number + 1, previousJump: map.lastJump };
      await this.parts.keys.put(stream, events);
      const written = await this.writer.write(to, events);
      if (!written) throw conflict(stream, expectedRevision);
      map.learn(written.place);
      this.guard.afterAppend(written.ref);
      this.hints.notify(stream.id);
    });
  }

  read(stream: Stream, range: ReadRange): Promise<StoredEvent[]> {
    return this.reading(() => this.parts.reader.read(stream, range));
  }

  readEach(stream: Stream, revisions: readonly number[], maxBytes?: number): Promise<StoredEvent[]> {
    return this.reading(() => this.parts.reader.readEach(stream, revisions, maxBytes));
  }

  readLast(stream: Stream): Promise<StoredEvent | undefined> {
    return this.reading(() => this.parts.reader.readLast(stream));
  }

  lastRevisions(conversations: readonly { readonly events: Stream }[]): Promise<number[]> {
    return Promise.all(conversations.map(async ({ events }) => (await this.readLast(events))?.revision ?? 0));
  }

  async end(): Promise<Position | undefined> {
    const newest = await this.inFlight.run(() => readNewest(this.parts.connection));
    return positionOf({ after: newest?.position, taken: 0 });
  }

  follow(position: Position | undefined, limit: number, through?: Position): Promise<FollowedEvents> {
    return this.inFlight.run(async () => {
      const cursor = cursorOf(position);
      const found = await this.guard.follow(cursor.after, limit + cursor.taken);
      const page = await pageOf(this.parts, found, cursor, limit);
      return through !== undefined && hasReached(page.position, through) ? { ...page, caughtUp: true } : page;
    });
  }

  onAppend(listener: () => void, stream?: Stream): () => void {
    return this.hints.listen(listener, stream?.id);
  }

  ping(): Promise<void> {
    return this.inFlight.run(() => this.guard.check());
  }

  async close(): Promise<void> {
    this.hints.close();
    await this.inFlight.close();
    await this.guard.close();
    this.parts.connection.close();
  }

  private reading<Result>(read: () => Promise<Result>): Promise<Result> {
    return this.inFlight.run(() => this.guard.beforeRead().then(read));
  }
}
