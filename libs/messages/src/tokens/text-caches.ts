interface Clearable {
  clear(): void;
}

const caches: Clearable[] = [];

/** Every process-wide cache that holds text, as keys or as values, must be made through this. */
export function clearedOnErasure<Cache extends Clearable>(cache: Cache): Cache {
  caches.push(cache);
  return cache;
}

/** These caches do not know which conversation a text came from, so an erasure empties them whole. */
export function clearTextCaches(): void {
  for (const cache of caches) cache.clear();
}
