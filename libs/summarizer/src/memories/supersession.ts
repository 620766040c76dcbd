import type { MemorySubject } from './subject.js';

// A superseded memory leaves the prompt, so these rules take only what is clear. `MemoryLinks` shows the rest in pairs.

/** A person may have several of these, so a new value replaces the old only if it is worded as a change. */
const looseAttributes: ReadonlySet<string> = new Set(['diet', 'occupation', 'workplace', 'my car']);

function wordsOf({ terms }: MemorySubject): string[] {
  return terms.filter((term) => !term.startsWith('#'));
}

/** Whether the later statement leaves nothing of the earlier one true. */
export function supersedes(later: MemorySubject, earlier: MemorySubject): boolean {
  if (later.isOfOther !== earlier.isOfOther) return false;
  return replacesValues(later, earlier) || reverses(later, earlier) || recounts(later, earlier);
}

/** "Lisbon" and "central Lisbon" are one value. */
export function isSameValue(a: string, b: string): boolean {
  return a === b || (a !== '' && b !== '' && (isPartOf(a, b) || isPartOf(b, a)));
}

/** By whole words, where the script has them: "Ana" is no part of "Diana". */
function isPartOf(part: string, whole: string): boolean {
  return /[\u3040-\u9fff]/.test(part) ? whole.includes(part) : ` ${whole} `.includes(` ${part} `);
}

/** "I live in Lisbon", then "I moved to Porto". */
function replacesValues(later: MemorySubject, earlier: MemorySubject): boolean {
  const old = Object.entries(earlier.values ?? {});
  if (old.length === 0 || earlier.isMixed || later.wording === 'adds') return false;
  const isReplaced = ([attribute, value]: [string, string]): boolean => {
    const next = later.values?.[attribute];
    if (next === undefined || isSameValue(next, value)) return false;
    return later.wording !== undefined || !(looseAttributes.has(attribute) || earlier.isOfOther);
  };
  // "I am a nurse at Acme" is a job, and ends with it.
  const leavesJob = old.some((entry) => entry[0] === 'employer' && isReplaced(entry));
  const losesJob = later.values?.employer === '' && old.some(([attribute]) => attribute === 'workplace');
  return old.every(isReplaced) || leavesJob || losesJob;
}

/** "I am vegetarian", then "I am no longer vegetarian". Or "I hate olives", then "I love olives now". */
function reverses(later: MemorySubject, earlier: MemorySubject): boolean {
  const words = wordsOf(earlier);
  if (words.length === 0 || !words.every((word) => later.terms.includes(word))) return false;
  const deniedBy = ({ denied }: MemorySubject): number =>
    words.filter((word) => denied?.includes(word)).length;
  // "I do not like peanuts" says nothing against an allergy, nor "I do not eat Thai food" against "I love food".
  const isAsNarrow = (later.denied ?? wordsOf(later)).every((word) => words.includes(word));
  if (deniedBy(earlier) > 0)
    return deniedBy(later) === 0 && later.denied === undefined && isAsNarrow && later.wording === 'changes';
  return isAsNarrow && (later.wording === 'ends' ? deniedBy(later) > 0 : deniedBy(later) === words.length);
}

/** "I have two cats", then "I have three cats now". Two purchases, or two sons, may be told in the same words. */
function recounts(later: MemorySubject, earlier: MemorySubject): boolean {
  if (!later.figures || !earlier.figures || later.figures === earlier.figures) return false;
  if (later.wording === 'adds' || ((later.isEvent || later.isOfOther) && later.wording !== 'changes'))
    return false;
  const [words, laterWords] = [wordsOf(earlier), wordsOf(later)];
  return (
    words.length > 0 && words.length === laterWords.length && words.every((word) => laterWords.includes(word))
  );
}
