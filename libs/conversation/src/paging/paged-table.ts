import { deflateSync, inflateSync } from 'node:zlib';

const weightBytes = 8;
const slotBytes = 12;
/** How many times larger than its packed bytes a page is in memory. */
const unpackedFactor = 20;

/** A page is held as rows, as the bytes of a snapshot, or both. Bytes are unpacked on first use. */
interface Page<Row> {
  rows?: (Row | null | undefined)[];
  packed?: Buffer;
  /** Of `rows`, while they are held. */
  rowBytes: number;
  weight: number;
  changedAt: number;
}

/**
 * Rows under whole-number keys, in pages. A snapshot writes only the pages that changed, and a cold load
 * unpacks only those that a request touches, so neither costs more as the history grows.
 *
 * Rows are replaced, never changed in place, so a reader may keep one across an `await`.
 */
export class PagedTable<Row> {
  private readonly pages: (Page<Row> | undefined)[] = [];

  constructor(
    private readonly keysPerPage: number,
    private readonly weigh: (row: Row) => number = () => 1,
    private readonly bytesOf: (row: Row) => number = () => 300,
  ) {}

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
    page.changedAt = revision;
  }

  /** Empties the whole pages below `key`. */
  dropBefore(key: number, revision: number): void {
    for (let index = this.pageOf(key) - 1; index >= 0; index--) {
      if (this.pages[index]?.weight) this.pages[index] = emptyPage(revision);
    }
  }

  /** Every row from `from` to `to`. With `weighty`, only those that weigh something, skipping empty pages whole. */
  *ascending(from = 0, to = Infinity, { weighty = false } = {}): Generator<Row> {
    for (let index = this.pageOf(from); index < this.pages.length && index <= this.pageOf(to); index++) {
      const page = this.pages[index];
      if (!page || (weighty && page.weight === 0)) continue;
      const start = index * this.keysPerPage;
      const rows = this.rowsOf(page);
      for (let slot = Math.max(0, from - start); slot < rows.length && start + slot <= to; slot++) {
        const row = rows[slot];
        if (row != null && (!weighty || this.weigh(row) > 0)) yield row;
      }
    }
  }

  /** Every row from `from` down. */
  *descending(from: number, { weighty = false } = {}): Generator<Row> {
    for (let index = Math.min(this.pageOf(from), this.pages.length - 1); index >= 0; index--) {
      const page = this.pages[index];
      if (!page || (weighty && page.weight === 0)) continue;
      const rows = this.rowsOf(page);
      for (let slot = Math.min(rows.length - 1, from - index * this.keysPerPage); slot >= 0; slot--) {
        const row = rows[slot];
        if (row != null && (!weighty || this.weigh(row) > 0)) yield row;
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
    return later.reduce(
      (own: number, row) => own - (row == null ? 0 : this.weigh(row)),
      weight + page.weight,
    );
  }

  /** The first row through which the weight exceeds `weight`. */
  rowPast(weight: number): Row | undefined {
    let remaining = weight;
    let index = 0;
    for (; index < this.pages.length && remaining >= (this.pages[index]?.weight ?? 0); index++) {
      remaining -= this.pages[index]?.weight ?? 0;
    }
    for (const row of this.ascending(index * this.keysPerPage, Infinity, { weighty: true })) {
      remaining -= this.weigh(row);
      if (remaining < 0) return row;
    }
    return undefined;
  }

  /** Packs the pages that changed after `revision`, and frees the rows of the older ones among them. */
  *packSince(revision: number): Generator<[index: number, bytes: Buffer]> {
    for (const [index, page] of this.pages.entries()) {
      if (!page || page.changedAt <= revision) continue;
      yield [index, (page.packed ??= pack(page))];
      if (index < this.pages.length - 2) page.rows = undefined;
    }
  }

  restore(index: number, packed: Buffer, revision: number): void {
    this.pages[index] = { packed, rowBytes: 0, weight: packed.readDoubleLE(), changedAt: revision };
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
      page.rowBytes = page.rows.reduce(
        (bytes: number, row) => bytes + (row == null ? 0 : this.bytesOf(row)),
        0,
      );
    }
    return (page.rows ??= []);
  }

  private pageOf(key: number): number {
    return Math.floor(key / this.keysPerPage);
  }
}

function pack<Row>(page: Page<Row>): Buffer {
  const weight = Buffer.alloc(weightBytes);
  weight.writeDoubleLE(page.weight);
  return Buffer.concat([weight, deflateSync(JSON.stringify(page.rows), { level: 1 })]);
}

function emptyPage<Row>(revision: number): Page<Row> {
  return { rows: [], rowBytes: 0, weight: 0, changedAt: revision };
}
