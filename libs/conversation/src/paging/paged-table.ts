import { deflateSync, inflateSync } from 'node:zlib';
import { packDigests, packedDigests, shortDigest } from './page-digests.js';

const weightBytes = 8;
const slotBytes = 12;
/** How many times larger than its packed bytes a page is in memory. */
const unpackedFactor = 20;

/** A page is held as rows, as the bytes of a snapshot, or both. Bytes are unpacked on first use. */
interface Page<Row> {
  rows?: (Row | null | undefined)[];
  packed?: Buffer;
  /** The estimated memory of `rows`, while they are held. */
  rowBytes: number;
  weight: number;
  /** The revision of the event that last changed it. */
  changedAt: number;
  /** The digests of its rows: a set while the page changes, and otherwise a view on the end of `packed`. */
  digests?: Set<number> | Pick<ReadonlySet<number>, 'has'>;
}

interface RowTraits<Row> {
  /** What the row adds to running totals, such as a turn's tokens. */
  readonly weigh?: (row: Row) => number;
  readonly bytesOf?: (row: Row) => number;
  /** The hashes by which `candidatesFor` finds the row. */
  readonly digestsOf?: (row: Row) => readonly number[];
}

/**
 * Rows under whole-number keys, in pages. A snapshot writes only the pages that changed, and a cold load
 * unpacks only those that a request touches, so neither costs more as the history grows.
 *
 * Rows are replaced, never changed in place, so a reader may keep one across an `await`.
 */
export class PagedTable<Row> {
  /** The revision of the event that last set a row, or 0 if none has since the table was loaded. */
  changedAt = 0;
  private readonly pages: (Page<Row> | undefined)[] = [];
  private readonly weigh: (row: Row) => number;
  private readonly bytesOf: (row: Row) => number;
  private readonly digestsOf: RowTraits<Row>['digestsOf'];

  constructor(
    private readonly keysPerPage: number,
    { weigh = () => 1, bytesOf = () => 300, digestsOf }: RowTraits<Row> = {},
  ) {
    this.weigh = weigh;
    this.bytesOf = bytesOf;
    this.digestsOf = digestsOf;
  }

  get(key: number): Row | undefined {
    const page = this.pages[this.pageOf(key)];
    return (page && this.rowsOf(page)[key % this.keysPerPage]) ?? undefined;
  }

  /** `revision` is that of the event that makes the change. */
  set(key: number, row: Row, revision: number): void {
    const page = (this.pages[this.pageOf(key)] ??= emptyPage(revision));
    const previous = this.get(key);
    page.weight += this.weigh(row) - (previous === undefined ? 0 : this.weigh(previous));
    page.rowBytes += this.bytesOf(row) - (previous === undefined ? 0 : this.bytesOf(previous));
    this.rowsOf(page)[key % this.keysPerPage] = row;
    page.packed = undefined;
    page.changedAt = this.changedAt = revision;
    if (page.digests instanceof Set) this.addDigests(page.digests, row);
    else page.digests = undefined;
  }

  /** Empties the whole pages below `key`. */
  dropBefore(key: number, revision: number): void {
    for (let index = this.pageOf(key) - 1; index >= 0; index--) {
      if (this.pages[index]?.weight) this.pages[index] = emptyPage(revision);
    }
  }

  /** Every row from `from` to `to`. `skipWeightless` leaves out rows of weight 0, and unpacks no page of them. */
  *ascending(from = 0, to = Infinity, { skipWeightless = false } = {}): Generator<Row> {
    for (let index = this.pageOf(from); index < this.pages.length && index <= this.pageOf(to); index++) {
      const page = this.pages[index];
      if (!page || (skipWeightless && page.weight === 0)) continue;
      const start = index * this.keysPerPage;
      const rows = this.rowsOf(page);
      for (let slot = Math.max(0, from - start); slot < rows.length && start + slot <= to; slot++) {
        const row = rows[slot];
        if (row != null && (!skipWeightless || this.weigh(row) > 0)) yield row;
      }
    }
  }

  /** The key of every row, ascending. */
  *keys(): Generator<number> {
    for (const [index, page] of this.pages.entries()) {
      if (!page) continue;
      for (const [slot, row] of this.rowsOf(page).entries())
        if (row != null) yield index * this.keysPerPage + slot;
    }
  }

  /** Every row from `from` down. */
  *descending(from: number, { skipWeightless = false } = {}): Generator<Row> {
    for (let index = Math.min(this.pageOf(from), this.pages.length - 1); index >= 0; index--) {
      const page = this.pages[index];
      if (!page || (skipWeightless && page.weight === 0)) continue;
      const rows = this.rowsOf(page);
      for (let slot = Math.min(rows.length - 1, from - index * this.keysPerPage); slot >= 0; slot--) {
        const row = rows[slot];
        if (row != null && (!skipWeightless || this.weigh(row) > 0)) yield row;
      }
    }
  }

  /** Newest first, the rows of each page that may hold a row with this digest. No other page is unpacked. */
  *candidatesFor(digest: number): Generator<Row> {
    const short = shortDigest(digest);
    for (let index = this.pages.length - 1; index >= 0; index--) {
      const page = this.pages[index];
      if (!page || !(page.digests ??= this.digestsIn(page)).has(short)) continue;
      const rows = this.rowsOf(page);
      for (let slot = rows.length - 1; slot >= 0; slot--) {
        const row = rows[slot];
        if (row != null) yield row;
      }
    }
  }

  /** The weight of all rows up to and including `key`. */
  weightThrough(key: number): number {
    const lastPage = this.pageOf(key);
    let weight = 0;
    for (let index = Math.min(lastPage, this.pages.length) - 1; index >= 0; index--) {
      weight += this.pages[index]?.weight ?? 0;
    }
    const page = this.pages[lastPage];
    if (!page) return weight;
    // Most keys are asked for near the end, so this counts back from there.
    const later = this.rowsOf(page).slice((key % this.keysPerPage) + 1);
    return weight + page.weight - sumOf(later, this.weigh);
  }

  /** Packs the pages that changed after `revision`, and frees their rows, except in the last two pages. */
  *packSince(revision: number): Generator<[index: number, bytes: Buffer]> {
    for (const [index, page] of this.pages.entries()) {
      if (!page) continue;
      // A page that an earlier release packed gets its digests with the next snapshot.
      const lacksDigests = this.digestsOf && page.packed && !packedDigests(page.packed);
      if (page.changedAt <= revision && !lacksDigests) continue;
      yield [index, page.packed && !lacksDigests ? page.packed : this.pack(page)];
      if (index < this.pages.length - 2) page.rows = undefined;
    }
  }

  restore(index: number, packed: Buffer, revision: number): void {
    this.pages[index] = {
      packed,
      rowBytes: 0,
      weight: packed.readDoubleLE(),
      changedAt: revision,
      digests: this.digestsOf && packedDigests(packed),
    };
  }

  /** The last page counts as unpacked, because almost any request will need it. */
  get estimatedBytes(): number {
    const last = this.pages.at(-1);
    return this.pages.reduce(
      (bytes, page) =>
        bytes + (page?.packed?.length ?? 0) + (page?.rows ? page.rowBytes + slotBytes * page.rows.length : 0),
      last?.packed && !last.rows ? unpackedFactor * last.packed.length : 0,
    );
  }

  private rowsOf(page: Page<Row>): (Row | null | undefined)[] {
    if (!page.rows && page.packed) {
      page.rows = JSON.parse(inflateSync(page.packed.subarray(weightBytes)).toString()) as (Row | null)[];
      page.rowBytes = sumOf(page.rows, this.bytesOf);
    }
    return (page.rows ??= []);
  }

  private pack(page: Page<Row>): Buffer {
    const weight = Buffer.alloc(weightBytes);
    weight.writeDoubleLE(page.weight);
    const rows = deflateSync(JSON.stringify(this.rowsOf(page)), { level: 1 });
    const digests = this.digestsOf ? [packDigests(this.digestsIn(page))] : [];
    page.packed = Buffer.concat([weight, rows, ...digests]);
    page.digests = this.digestsOf && packedDigests(page.packed);
    return page.packed;
  }

  private digestsIn(page: Page<Row>): Set<number> {
    const digests = new Set<number>();
    for (const row of this.rowsOf(page)) if (row != null) this.addDigests(digests, row);
    return digests;
  }

  private addDigests(digests: Set<number>, row: Row): void {
    for (const digest of this.digestsOf?.(row) ?? []) digests.add(shortDigest(digest));
  }

  private pageOf(key: number): number {
    return Math.floor(key / this.keysPerPage);
  }
}

function emptyPage<Row>(revision: number): Page<Row> {
  return { rows: [], rowBytes: 0, weight: 0, changedAt: revision };
}

function sumOf<Row>(rows: readonly (Row | null | undefined)[], valueOf: (row: Row) => number): number {
  return rows.reduce((sum: number, row) => sum + (row == null ? 0 : valueOf(row)), 0);
}
