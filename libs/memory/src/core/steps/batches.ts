import { giveWay } from '#pacing';

export function* batchesOf<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** Enough to hide the time that a database server takes to answer, and few enough to leave it to other requests. */
const concurrentReads = 16;

/** Maps the items, a few at a time, and lets other requests run between the batches. */
export async function inBatches<Item, Result>(
  items: Iterable<Item>,
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of batchesOf(items, concurrentReads)) {
    if (results.length > 0) await giveWay();
    results.push(...(await Promise.all(batch.map(map))));
  }
  return results;
}

/** Lets other requests run after every `perStep` items. */
export async function inSteps<Item>(
  items: readonly Item[],
  perStep: number,
  visit: (item: Item) => void,
): Promise<void> {
  for (const [place, item] of items.entries()) {
    if (place % perStep === perStep - 1) await giveWay();
    visit(item);
  }
}
