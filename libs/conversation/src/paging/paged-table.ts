import { deflateSync, inflateSync } from 'node:zlib';

const weightBytes = 8;
const estimatedRowBytes = 400;

/** A page is held as rows, as the bytes of a snapshot, or both. Bytes are unpacked on first use. */
interface Page<Row> {
  rows?: (Row | null | undefined)[];
  packed?: Buffer;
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
  ) {}

  get(key: number): Row | undefined {
    const page = this.pages[this.pageOf(key)];
    return (page && rowsOf(page)[key % this.keysPerPage]) ?? undefined;
  }

  /** `revision` is that of the event that makes the change. */
  set(key: number, row: Row, revision: number): void {
    const page = (this.pages[this.pageOf(key)] ??= { rows: [], weight: 0, changedAt: revision });
    const previous = this.get(key);
    page.weight += this.weigh(row) - (previous === undefined ? 0 : this.weigh(previous));
    rowsOf(page)[key % this.keysPerPage] = row;
    page.packed = undefined;
    page.changedAt = revision;
  }

  /** Empties the whole pages below `key`. */
  dropBefore(key: number, revision: number): void {
    for (let index = this.pageOf(key) - 1; index >= 0; index--) {
      if (this.pages[index]?.weight) this.pages[index] = { rows: [], weight: 0, changedAt: revision };
    }
  }

  /** Every row from `from` to `to`. With `weighty`, only those that weigh something, skipping empty pages whole. */
  *ascending(from = 0, to = Infinity, { weighty = false } = {}): Generator<Row> {
    for (let index = this.pageOf(from); index < this.pages.length && index <= this.pageOf(to); index++) {
      const page = this.pages[index];
      if (!page || (weighty && page.weight === 0)) continue;
      const start = index * this.keysPerPage;
      const rows = rowsOf(page);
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
      const rows = rowsOf(page);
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
    for (const row of this.ascending(lastPage * this.keysPerPage, key)) weight += this.weigh(row);
    return weight;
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
    this.pages[index] = { packed, weight: packed.readDoubleLE(), changedAt: revision };
  }

  get estimatedBytes(): number {
    return this.pages.reduce((bytes, page) => {
      const rowCount = Math.min(page?.rows?.length ?? 0, page?.weight ?? 0);
      return bytes + (page?.packed?.length ?? 0) + rowCount * estimatedRowBytes;
    }, 0);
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

function rowsOf<Row>(page: Page<Row>): (Row | null | undefined)[] {
  if (!page.rows && page.packed) {
    page.rows = JSON.parse(inflateSync(page.packed.subarray(weightBytes)).toString()) as (Row | null)[];
  }
  return (page.rows ??= []);
}
