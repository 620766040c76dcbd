import { PagedTable } from '../paging/paged-table.js';

/** The row of an event whose content is erased with no copy. Any other row is the revision of a masked copy. */
const gone = 0;

/** Which content is erased, and which lives on as a masked copy. Every read of content asks here first. */
export class Erasures {
  readonly table = new PagedTable<number>(4096);

  /** The event that now holds the content of event `revision`: itself, a masked copy, or none. */
  holderOf(revision: number): number | undefined {
    const holder = this.table.get(revision) ?? revision;
    if (holder === revision) return revision;
    return holder === gone || this.table.get(holder) === gone ? undefined : holder;
  }

  get isEmpty(): boolean {
    return this.table.ascending().next().done === true;
  }

  /** Erased, or masked in part. */
  isErasedOrMasked(revision: number): boolean {
    return this.holderOf(revision) !== revision;
  }

  /** Every event that is erased or masked, and so must have lost its key. */
  erasedOrMasked(): Generator<number> {
    return this.table.keys();
  }

  /** True also once the masked copy has itself been erased. */
  wasMasked(revision: number): boolean {
    return (this.table.get(revision) ?? gone) !== gone;
  }

  erase(erased: number, revision: number): void {
    this.table.set(erased, gone, revision);
  }

  redirect(original: number, copy: number): void {
    this.table.set(original, copy, copy);
  }
}
