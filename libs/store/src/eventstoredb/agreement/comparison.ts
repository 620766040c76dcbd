import type { RecordedEvent } from '@eventstore/db-client';
import type { Stream } from '../../ports/event-log.js';
import type { ConversationStreams } from '../../ports/state.js';
import { readRecords } from '../client/calls.js';
import { offsetOf } from '../records/all-stream-reader.js';
import { placeOf, type RecordRef } from '../records/records.js';
import type { RecordAccess } from '../records/stream-reader.js';
import type { DatabaseFacts } from './database-facts.js';
import { erasedBy, timeOf } from './headers.js';

const parallelQueries = 8;
const eventsPerRead = 1_024;
/** A restore loses the newest events. Clocks differ between instances, so several conversations are checked. */
const sampledConversations = 32;

/** An event that needs a key, and where its record is in the log. */
interface Sealed {
  readonly revision: number;
  readonly offset: bigint;
}

/** The queries that tell whether the log has lost what the database refers to, or the other way round. */
export class Comparison {
  constructor(
    private readonly log: RecordAccess,
    private readonly database: DatabaseFacts,
  ) {}

  /** Record ids are random, so a record that has taken the place of a lost one does not pass for it. */
  async logHas(refs: readonly (RecordRef | undefined)[]): Promise<boolean> {
    const distinct = new Map(refs.flatMap((ref) => (ref ? [[ref.id, ref] as const] : [])));
    const found = await Promise.all(
      Array.from(distinct.values(), async ({ streamName, number, id }) => {
        const range = { fromRevision: BigInt(number), maxCount: 1 };
        return (await readRecords(this.log.connection, streamName, range))[0]?.id === id;
      }),
    );
    return found.every(Boolean);
  }

  /** For a database with no watermark yet: whether the log has the newest events that the catalog was made from. */
  async logHasCatalog(): Promise<boolean> {
    for (const { streams, updatedAt = 0 } of await this.database.lastUpdated(sampledConversations)) {
      const last = await this.log.reader.readLast(streams.events);
      if (!last || (timeOf(last) ?? Infinity) < updatedAt) return false;
    }
    return true;
  }

  /**
   * The streams of these records that the directory lacks, and those whose keys the database lacks. Both are
   * committed before a record is sent and never removed, so no crash and no lost race can leave such a record.
   */
  async databaseLacks(records: readonly RecordedEvent[]): Promise<{ unknown: Stream[]; keyless: Stream[] }> {
    const sealed = new Map<string, Sealed[]>();
    for (const record of records) {
      const events = sealed.get(record.streamId) ?? [];
      sealed.set(record.streamId, events);
      // An append's keys commit together, so one of them stands for all.
      const revision = placeOf(record).isCopied ? undefined : await this.log.staging.lastSealed(record);
      if (revision !== undefined) events.push({ revision, offset: offsetOf(record.position) });
    }

    const lacks = { unknown: [] as Stream[], keyless: [] as Stream[] };
    const entries = [...sealed];
    for (let start = 0; start < entries.length; start += parallelQueries) {
      const queries = entries.slice(start, start + parallelQueries).map(async ([streamName, events]) => {
        const stream = this.log.names.streamOf(streamName);
        const revisions = events.map(({ revision }) => revision);
        const missing = await this.database.missingKeys(stream, revisions);
        if (!missing) return void lacks.unknown.push(stream);
        const keyless = events.filter(({ revision }) => missing.revisions.includes(revision));
        const unexplained = await this.revisionsSinceStart(missing.streams, keyless);
        if (!(await this.areErased(missing.streams, stream, unexplained))) lacks.keyless.push(stream);
      });
      await Promise.all(queries);
    }
    return lacks;
  }

  /**
   * The revisions of the keyless events, except those logged ahead of their conversation's first event. Only an import
   * or a copy writes receipts that early, and it may stop before it writes the erasure that explains a missing key.
   */
  private async revisionsSinceStart(
    { events }: ConversationStreams,
    keyless: readonly Sealed[],
  ): Promise<number[]> {
    if (keyless.length === 0) return [];
    const [first] = await readRecords(this.log.connection, this.log.names.of(events), { maxCount: 1 });
    if (!first) return [];
    return keyless.filter(({ offset }) => offset >= offsetOf(first.position)).map(({ revision }) => revision);
  }

  /** Whether erasures explain the missing keys. A copy omits destroyed keys, and not every copy has set `isCopied`. */
  private async areErased(
    { events }: ConversationStreams,
    stream: Stream,
    revisions: number[],
  ): Promise<boolean> {
    const kind = stream.id === events.id ? 'events' : 'receipts';
    let unexplained = revisions;
    for (
      let from = kind === 'events' ? Math.min(...revisions) : 1;
      unexplained.length > 0;
      from += eventsPerRead
    ) {
      const page = await this.log.reader.read(events, { from, limit: eventsPerRead, sealed: false });
      if (page.length === 0) return false;
      for (const { first, last } of page.flatMap((event) => erasedBy(event, kind)))
        unexplained = unexplained.filter((revision) => revision < first || revision > last);
    }
    return true;
  }
}
