import type { Position as LogPosition } from '@eventstore/db-client';
import { readNewest, writeProbe } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { offsetOf, type AllStreamReader, UnknownPosition } from '../records/all-stream-reader.js';
import { cursorOf } from '../records/follow.js';
import { type RecordRef, refOf } from '../records/records.js';
import type { StreamNames } from '../records/stream-names.js';
import { type CatchUp, positionAfter } from '../records/subscriptions.js';
import type { Comparison } from './comparison.js';
import type { DatabaseFacts } from './database-facts.js';
import { Mismatch } from './mismatch.js';
import type { Watermark, Watermarks } from './watermarks.js';

/** No restore finishes this quickly, so a passed check is trusted this long, unless the connection is lost. */
const trustMs = 2_000;
const eventsPerPage = 1_024;
/** A store's first check holds up its start, so it covers the projected part of the log only up to this size. */
const firstCheckBytes = 64 * 1024 * 1024;

export interface AgreementParts {
  readonly connection: Connection;
  readonly names: StreamNames;
  readonly allStream: AllStreamReader;
  readonly watermarks: Watermarks;
  readonly comparison: Comparison;
  readonly database: DatabaseFacts;
}

/** The checks around each call to the log. A method rejects with a `Mismatch` if the call must be refused. */
export interface Guard {
  beforeRead(): Promise<void>;
  beforeWrite(): Promise<void>;
  afterAppend(record: RecordRef): void;
  /** The store's next records. */
  follow(from: LogPosition | undefined, eventLimit: number): Promise<CatchUp>;
  /** Compares the log and the database now. */
  check(): Promise<void>;
  close(): Promise<void>;
}

interface Page extends CatchUp {
  /** Whether the page began at or before the watermark, so that its records were checked against the database. */
  readonly isVerified: boolean;
  /** Where the log ended before the page was read. */
  readonly end: bigint;
}

/**
 * Notices when the log or the database has gone back in time, as after a restore of one of them. The log is
 * behind if it lacks a record that the database's watermark names. The database is behind if it lacks the keys of a
 * record after the watermark. The watermark moves only past both tests, so a mismatch stays evident to every instance.
 */
export class Agreement implements Guard {
  /** The latest watermark that this instance has seen. Its caches may hold anything up to there. */
  private seen: Watermark | undefined;
  private lastAppend: RecordRef | undefined;
  private trusted = { until: 0, disconnects: 0 };
  /** The ids of the records that the log was last found to hold. While they stay the same, it is not asked again. */
  private confirmedIds = '';
  private isRefusing = false;
  private checking: Promise<void> | undefined;

  constructor(private readonly parts: AgreementParts) {}

  async beforeRead(): Promise<void> {
    if (!this.isTrusted()) await this.check();
  }

  /** A database can be restored with no lost connection, so each write checks whether the watermark has gone back. */
  async beforeWrite(): Promise<void> {
    await this.beforeRead();
    const { seen } = this;
    const { watermark } = await this.parts.watermarks.read();
    const isAsSeen = watermark && !watermark.accepting && watermark.acceptances === seen?.acceptances;
    if (!isAsSeen || offsetOf(watermark.through) < offsetOf(seen.through)) await this.check();
  }

  afterAppend(record: RecordRef): void {
    this.lastAppend = record;
    this.parts.watermarks.noteAppend(record);
  }

  async follow(from: LogPosition | undefined, eventLimit: number): Promise<CatchUp> {
    const page = await this.confirmed(() => this.examine(() => from, eventLimit));
    if (!page.isVerified) await this.check();
    return page;
  }

  check(): Promise<void> {
    return (this.checking ??= this.checkToEnd().finally(() => (this.checking = undefined)));
  }

  close(): Promise<void> {
    return this.parts.watermarks.flush();
  }

  private isTrusted(): boolean {
    return (
      performance.now() < this.trusted.until &&
      this.parts.connection.disconnects() === this.trusted.disconnects
    );
  }

  private async checkToEnd(): Promise<void> {
    for (let end: bigint | undefined; ;) {
      const page = await this.confirmed(() => this.examine((watermark) => watermark.through, eventsPerPage));
      end ??= page.end;
      if (page.caughtUp || offsetOf(positionAfter(page)) >= end) return;
    }
  }

  /**
   * A leader that does not yet know that it is deposed serves stale reads, which look like a loss. Only a
   * current leader can commit a write, so a mismatch counts once it is seen again after one.
   */
  private async confirmed(examine: () => Promise<Page>): Promise<Page> {
    for (let isConfirmed = this.isRefusing; ; isConfirmed = true) {
      try {
        const page = await examine();
        this.isRefusing = false;
        return page;
      } catch (error) {
        if (!(error instanceof Mismatch || error instanceof UnknownPosition)) throw error;
        const mismatch = error instanceof Mismatch ? error : new Mismatch('logBehind');
        this.trusted.until = 0;
        this.isRefusing = isConfirmed;
        if (isConfirmed) throw mismatch;
        await writeProbe(this.parts.connection, this.parts.names.probe);
      }
    }
  }

  /** Reads one page of the log, and compares as much as that page allows. */
  private async examine(
    startOf: (watermark: Watermark) => LogPosition | undefined,
    limit: number,
  ): Promise<Page> {
    const { connection, watermarks, comparison, allStream } = this.parts;
    const trust = { until: performance.now() + trustMs, disconnects: connection.disconnects() };
    if (trust.disconnects !== this.trusted.disconnects) allStream.forget();

    // These are read before the log is, so an intact log holds every record that they name.
    const { seen, lastAppend: ownAppend } = this;
    const { watermark = await this.firstWatermark(), lastAppend } = await watermarks.read();
    if (watermark.accepting) throw new Mismatch('acceptUnfinished');
    if (seen && seen.acceptances !== watermark.acceptances) throw new Mismatch('instanceOutdated');
    const newest = await readNewest(connection);
    const end = offsetOf(newest?.position);
    if (end < offsetOf(watermark.through)) throw new Mismatch('logBehind');

    const stored = [watermark.record, lastAppend];
    const remembered = [seen?.record, ownAppend].filter(
      (ref) => !stored.some((other) => other?.id === ref?.id),
    );
    const ids = [newest, ...stored, ...remembered].map((record) => record?.id).join();
    if (ids !== this.confirmedIds) {
      if (!(await comparison.logHas(stored))) throw new Mismatch('logBehind');
      if (!(await comparison.logHas(remembered))) throw new Mismatch('instanceOutdated');
      this.confirmedIds = ids;
    }

    const from = startOf(watermark);
    const page = await allStream.after(from, limit, newest);
    const isVerified = offsetOf(from) <= offsetOf(watermark.through);
    this.seen = isVerified ? await this.advance(watermark, page) : (seen ?? watermark);
    // Calls wait for a check to the log's end only if the trust has expired or the database has gone back.
    const staysTrusted = this.isTrusted() && offsetOf(watermark.through) >= offsetOf(seen?.through);
    const reachesEnd = isVerified && (page.caughtUp || offsetOf(positionAfter(page)) >= end);
    this.trusted = staysTrusted || reachesEnd ? trust : { ...trust, until: 0 };
    return { ...page, isVerified, end };
  }

  /** Moves the watermark over a page that begins at or before it, and answers the one that is then stored. */
  private async advance(watermark: Watermark, page: CatchUp): Promise<Watermark> {
    const through = positionAfter(page);
    if (offsetOf(through) <= offsetOf(watermark.through)) return watermark;
    const records = page.records
      .filter(({ position }) => position.commit > offsetOf(watermark.through))
      .map(({ record }) => record);
    const { unknown, keyless } = await this.parts.comparison.databaseLacks(records);
    if (unknown.length + keyless.length > 0) throw new Mismatch('databaseBehind');
    const last = records.at(-1);
    const next = { ...watermark, through, record: last ? refOf(last) : watermark.record };
    return (await this.parts.watermarks.advance(watermark, next)) ? next : watermark;
  }

  /** For a store from before watermarks, the projections tell how far the log went. */
  private async firstWatermark(): Promise<Watermark> {
    const { connection, comparison, database, allStream, watermarks } = this.parts;
    const checkpoint = cursorOf(await database.checkpoint()).after;
    if (!(await comparison.logHasCatalog())) throw new Mismatch('logBehind');
    // Rejects if the checkpoint is no position of this log.
    await allStream.after(checkpoint, 0, await readNewest(connection));
    // The projections may have passed over records whose keys the database had lost.
    const through = offsetOf(checkpoint) > firstCheckBytes ? checkpoint : undefined;
    return watermarks.add({ through, acceptances: 0 });
  }
}
