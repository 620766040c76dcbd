import { findConstraints } from '../rules/find-constraints.js';

/** Raise it with any change to what is found, or to its subject. Stored statements are then found again. */
export const memoriesFormat = 1;

/** What a statement is about, so that repeats and corrections are found without reading it again. It is stored as JSON. */
export interface MemorySubject {
  /** Word stems, and kinds such as `#job`. */
  readonly terms: readonly string[];
}

export interface MemoryRating {
  /** From 1 to 100: its rank when memories compete for room. */
  readonly worth: number;
  readonly subject: MemorySubject;
}

/** A lasting statement about the speaker, as a range of characters. */
export interface FoundMemory extends MemoryRating {
  readonly start: number;
  readonly end: number;
}

/** The lasting statements about themselves in one passage that a user wrote, in order. They do not overlap. */
export function findMemories(text: string): FoundMemory[] {
  return findConstraints([{ turn: 9, role: 'user', text }]).map(({ quote, weight, subject }) => {
    const start = text.indexOf(quote);
    return { start, end: start + quote.length, worth: weight, subject: { terms: subject?.terms ?? [] } };
  });
}

/** Rates a text that an app, an agent or a model has named as a memory. */
export function rateMemory(text: string): MemoryRating {
  return findMemories(text)[0] ?? { worth: 50, subject: { terms: [] } };
}
