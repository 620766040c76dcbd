import type { Position as LogPosition } from '@eventstore/db-client';
import { readNewest, writeProbe } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { cursorOf } from '../records/follow.js';
import { type RecordRef, refOf } from '../records/records.js';
import type { StreamNames } from '../records/stream-names.js';
import { type CatchUp, reachOf } from '../records/subscriptions.js';
import { offsetOf, type Tail, UnknownPosition } from '../records/tail.js';
import type { Comparison } from './comparison.js';
import type { DatabaseFacts } from './database-facts.js';
import { Mismatch } from './mismatch.js';
import type { Witness, Witnesses } from './witnesses.js';

/** No restore is over this quickly, so a check that has passed holds this long, unless the connection breaks. */
const trustMs = 2_000;
const eventsPerPage = 1_024;
/** A store's first check holds up its start, so it covers the projected part of the log only up to this size. */
const firstCheckBytes = 64 * 1024 * 1024;

export interface AgreementParts {
  readonly connection: Connection;
  readonly names: StreamNames;
  readonly tail: Tail;
  readonly witnesses: Witnesses;
  readonly comparison: Comparison;
  readonly database: DatabaseFacts;
}

/** What stands between the log and its callers. Each method rejects with a `Mismatch` where they must be refused. */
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
  /** Whether the witness reaches as far as the page. */
  readonly isWitnessed: boolean;
  /** Where the log ended before the page was read. */
  readonly end: bigint;
}

/**
 * Notices when the log or the database has gone back in time, as after a restore of one of them. The log is
 * behind if it lacks a record that the database's witness names. The database is behind if it lacks the keys of a
 * record after the witness. The witness moves only past both tests, so a mismatch stays evident to every instance.
 */
export class Agreement implements Guard {
  /** What this instance has seen, and so may have cached. */
  private seen: Witness | undefined;
  private lastAppend: RecordRef | undefined;
  private trusted = { until: 0, breaks: 0 };
  /** The facts that the log was last found to bear out. While they stay the same, it need not be asked again. */
  private borneOut = '';
  private isRefusing = false;
  private checking: Promise<void> | undefined;

  constructor(private readonly parts: AgreementParts) {}

  async beforeRead(): Promise<void> {
    if (!this.isTrusted()) await this.check();
  }

  /** The database has no connection that must break, so a write looks whether its witness has gone back. */
  async beforeWrite(): Promise<void> {
    await this.beforeRead();
    const { seen } = this;
    const { witness } = await this.parts.witnesses.read();
    const isAsSeen = witness && !witness.accepting && witness.acceptances === seen?.acceptances;
    if (!isAsSeen || offsetOf(witness.through) < offsetOf(seen.through)) await this.check();
  }

  afterAppend(record: RecordRef): void {
    this.lastAppend = record;
    this.parts.witnesses.noteAppend(record);
  }

  async follow(from: LogPosition | undefined, eventLimit: number): Promise<CatchUp> {
    const page = await this.confirmed(() => this.examine(() => from, eventLimit));
    if (!page.isWitnessed) await this.check();
    return page;
  }

  check(): Promise<void> {
    return (this.checking ??= this.checkToEnd().finally(() => (this.checking = undefined)));
  }

  close(): Promise<void> {
    return this.parts.witnesses.flush();
  }

  private isTrusted(): boolean {
    return performance.now() < this.trusted.until && this.parts.connection.breaks() === this.trusted.breaks;
  }

  private async checkToEnd(): Promise<void> {
    for (let end: bigint | undefined; ;) {
      const page = await this.confirmed(() => this.examine((witness) => witness.through, eventsPerPage));
      end ??= page.end;
      if (page.caughtUp || offsetOf(reachOf(page)) >= end) return;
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
    startOf: (witness: Witness) => LogPosition | undefined,
    limit: number,
  ): Promise<Page> {
    const { connection, witnesses, comparison, tail } = this.parts;
    const trust = { until: performance.now() + trustMs, breaks: connection.breaks() };
    if (trust.breaks !== this.trusted.breaks) tail.forget();

    // Whatever is known is taken before the log is read, so a log that is whole has all of it.
    const { seen, lastAppend: ownAppend } = this;
    const { witness = await this.firstWitness(), lastAppend } = await witnesses.read();
    if (witness.accepting) throw new Mismatch('acceptUnfinished');
    if (seen && seen.acceptances !== witness.acceptances) throw new Mismatch('instanceOutdated');
    const newest = await readNewest(connection);
    const end = offsetOf(newest?.position);
    if (end < offsetOf(witness.through)) throw new Mismatch('logBehind');

    const stored = [witness.record, lastAppend];
    const remembered = [seen?.record, ownAppend].filter(
      (ref) => !stored.some((other) => other?.id === ref?.id),
    );
    const facts = [newest, ...stored, ...remembered].map((record) => record?.id).join();
    if (facts !== this.borneOut) {
      if (!(await comparison.logHas(stored))) throw new Mismatch('logBehind');
      if (!(await comparison.logHas(remembered))) throw new Mismatch('instanceOutdated');
      this.borneOut = facts;
    }

    const from = startOf(witness);
    const page = await tail.after(from, limit, newest);
    const isWitnessed = offsetOf(from) <= offsetOf(witness.through);
    this.seen = isWitnessed ? await this.advance(witness, page) : (seen ?? witness);
    // Only after a lapse, or where the database has gone back, must calls wait for a check to the log's end.
    const isUnbroken = this.isTrusted() && offsetOf(witness.through) >= offsetOf(seen?.through);
    const reachesEnd = isWitnessed && (page.caughtUp || offsetOf(reachOf(page)) >= end);
    this.trusted = isUnbroken || reachesEnd ? trust : { ...trust, until: 0 };
    return { ...page, isWitnessed, end };
  }

  /** Moves the witness over a page that begins at or before it, and answers the one that is then stored. */
  private async advance(witness: Witness, page: CatchUp): Promise<Witness> {
    const through = reachOf(page);
    if (offsetOf(through) <= offsetOf(witness.through)) return witness;
    const records = page.records
      .filter(({ position }) => position.commit > offsetOf(witness.through))
      .map(({ record }) => record);
    const { unknown, keyless } = await this.parts.comparison.databaseLacks(records);
    if (unknown.length + keyless.length > 0) throw new Mismatch('databaseBehind');
    const last = records.at(-1);
    const next = { ...witness, through, record: last ? refOf(last) : witness.record };
    return (await this.parts.witnesses.advance(witness, next)) ? next : witness;
  }

  /** For a store from before witnesses, the projections tell how far the log went. */
  private async firstWitness(): Promise<Witness> {
    const { connection, comparison, database, tail, witnesses } = this.parts;
    const checkpoint = cursorOf(await database.checkpoint()).after;
    if (!(await comparison.logHasCatalog())) throw new Mismatch('logBehind');
    // Rejects if the checkpoint is no position of this log.
    await tail.after(checkpoint, 0, await readNewest(connection));
    // The projections may have passed over records whose keys the database had lost.
    const through = offsetOf(checkpoint) > firstCheckBytes ? checkpoint : undefined;
    return witnesses.add({ through, acceptances: 0 });
  }
}
