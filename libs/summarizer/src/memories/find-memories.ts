import { longestSentence } from '../rules/excerpts.js';
import { Shortlist } from '../rules/shortlist.js';
import { Analysis } from '../text/analysis.js';
import { clausesOf } from './clauses.js';
import { kindsOf, kindWorths, type MemoryKind, worthOf } from './kinds.js';
import { kindsIn, statementsOf } from './statements.js';
import { type MemorySubject, subjectOf } from './subject.js';
import { inFirstPerson } from './third-person.js';

export type { MemorySubject } from './subject.js';

/** Raise it with any change to what is found, or to its subject. Stored statements are then found again. */
export const memoriesFormat = 5;

const maxPerPassage = 24;
/** A longer message may be someone else's essay, so only what is costly to miss is taken from it. */
const longestChat = 1500;
/** An app or an agent chose to state it, so it outranks whatever was only said in passing. */
const leastAssertedWorth = 75;

export interface MemoryRating {
  /** From 1 to 100: its rank when memories compete for room. */
  readonly worth: number;
  readonly subject: MemorySubject;
}

/** A lasting statement about the speaker, as a range of characters. */
export interface FoundMemory extends MemoryRating, Range {}

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** The lasting statements about themselves in one passage that a user wrote, in order. They do not overlap. */
export function findMemories(text: string): FoundMemory[] {
  const found = new Shortlist<FoundMemory>(maxPerPassage);
  for (const { start, end, clauses } of statementsOf(text)) {
    const quote = text.slice(start, end);
    const worth = worthOf(kindsIn(clauses), quote);
    if (text.length > longestChat && worth < kindWorths.preference) continue;
    const subject = subjectOf(new Analysis(quote), clauses);
    if (!saysEnough(kindsIn(clauses), subject)) continue;
    found.add({ start, end, worth, subject }, quote, worth);
  }
  return found.items();
}

/** Rates a text that an app, an agent or a model has named as a memory. It may be in the third person. */
export function rateMemory(text: string): MemoryRating {
  const sentence = inFirstPerson(text.trim().slice(0, longestSentence));
  const whole = new Analysis(sentence);
  const clauses = clausesOf(sentence).map((clause) => ({ ...clause, kinds: kindsOf(clause.analysis) }));
  const kinds = [...kindsIn(clauses), ...(whole.hasCue('need') ? (['health'] as const) : [])];
  const worth = Math.max(leastAssertedWorth, worthOf([...kinds, 'event'], sentence));
  return { worth, subject: subjectOf(whole, clauses) };
}

/** "I am at 23 now" and "I bought two pairs" do not say of what. */
function saysEnough(kinds: readonly MemoryKind[], { terms }: MemorySubject): boolean {
  const isHappening = kinds.every((kind) => kind === 'event' || kind === 'tally');
  return (
    terms.length >= (isHappening ? 2 : 1) || kinds.some((kind) => kindWorths[kind] >= kindWorths.household)
  );
}
