import { addTo, isSameStatement, type StatementRef } from '#conversation';
import type { Mention } from '../sources/mentions.js';
import type { UserMemory } from './user-memory.js';

export function eventKey({ tag, revision }: Pick<StatementRef, 'tag' | 'revision'>): string {
  return `${tag} ${revision}`;
}

/** Tells whether a mention is one of those that decisions name. */
export function namedBy(refs: readonly StatementRef[]): (mention: Mention) => boolean {
  const byEvent = new Map<string, StatementRef[]>();
  for (const ref of refs) addTo(byEvent, eventKey(ref), ref);
  return ({ ref, masks }) =>
    byEvent.size > 0 &&
    (byEvent.get(eventKey(ref)) ?? []).some((other) => isSameStatement(other, ref, masks));
}

/** For each memory that a caller has corrected, its correction. One that was said again since stands again. */
export function correctionsAmong(memories: readonly UserMemory[]): Map<UserMemory, UserMemory> {
  const corrections = new Map<UserMemory, UserMemory>();
  const correcting = memories
    .flatMap((memory) =>
      memory.mentions.flatMap(({ decision }) =>
        decision?.supersedes?.length ? { memory, ...decision } : [],
      ),
    )
    .sort((a, b) => a.recordedAt - b.recordedAt);
  if (correcting.length === 0) return corrections;
  const byEvent = new Map<string, UserMemory[]>();
  for (const memory of memories) addTo(byEvent, eventKey(memory.latest.ref), memory);
  for (const { memory, supersedes = [] } of correcting) {
    for (const ref of supersedes) {
      for (const old of byEvent.get(eventKey(ref)) ?? []) {
        if (old === memory || !isSameStatement(ref, old.latest.ref, old.latest.masks)) continue;
        corrections.set(old, memory);
        // The later decision holds, so two memories never correct each other.
        corrections.delete(memory);
      }
    }
  }
  return corrections;
}
