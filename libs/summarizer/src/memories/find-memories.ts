import { longestSentence } from '../rules/excerpts.js';
import { Shortlist } from '../rules/shortlist.js';
import { Analysis } from '../text/analysis.js';
import type { TextRange } from '../text/sentences.js';
import { clausesOf } from './clauses.js';
import { kindsOf, kindWorths, worthOf } from './kinds.js';
import { kindsIn, statementsOf, type ToldClause } from './statements.js';
import { type MemorySubject, subjectOf } from './subject.js';
import { inFirstPerson } from './third-person.js';

export type { MemorySubject } from './subject.js';

/** Raise it with any change to what is found, or to its subject. Stored statements are then found again. */
export const memoriesFormat = 1;

const maxPerPassage = 24;
/** A longer message may be someone else's essay, so only what is costly to miss is taken from it. */
const longestChat = 1500;
/** What an app or an agent chose to state outranks whatever was said in passing. A model's note pushes out no preference. */
const leastWorths = { caller: 80, model: kindWorths.household };
const fewestTermsBesidePronoun = 4;

export interface MemoryRating {
  /** From 1 to 100: its rank when memories compete for room. */
  readonly worth: number;
  readonly subject: MemorySubject;
}

/** A lasting statement about the speaker, as a range of characters. */
export interface FoundMemory extends MemoryRating, TextRange {}

/** The lasting statements about themselves in one passage that a user wrote, in order. They do not overlap. */
export function findMemories(text: string): FoundMemory[] {
  const found = new Shortlist<FoundMemory>(maxPerPassage);
  for (const { start, end, clauses } of statementsOf(text)) {
    const quote = text.slice(start, end);
    const worth = worthOf(kindsIn(clauses), quote);
    if (text.length > longestChat && worth < kindWorths.preference) continue;
    const subject = subjectOf(new Analysis(quote), clauses);
    if (!saysEnough(clauses, subject)) continue;
    found.add({ start, end, worth, subject }, quote, worth);
  }
  return found.items();
}

/** Rates a text that an app, an agent or a model has named as a memory. It may be in the third person. */
export function rateMemory(text: string, namedBy: keyof typeof leastWorths = 'caller'): MemoryRating {
  const sentence = inFirstPerson(text.trim().slice(0, longestSentence));
  const whole = new Analysis(sentence);
  const clauses = clausesOf(sentence).map((clause) => ({ ...clause, kinds: kindsOf(clause.analysis) }));
  const kinds = [...kindsIn(clauses), ...(whole.hasCue('need') ? (['health'] as const) : [])];
  const worth = Math.max(leastWorths[namedBy], worthOf([...kinds, 'event'], sentence));
  return { worth, subject: subjectOf(whole, clauses) };
}

/** "I am at 23 now" and "I have had them for years" do not say of what. */
function saysEnough(clauses: readonly ToldClause[], { terms }: MemorySubject): boolean {
  const kinds = kindsIn(clauses);
  if (kinds.some((kind) => kindWorths[kind] >= kindWorths.household)) return true;
  const { analysis } = clauses.find(({ mood }) => mood !== 'aside') ?? clauses[0]!;
  if (analysis.shows('pronoun') && terms.length < fewestTermsBesidePronoun) return false;
  return terms.length >= (kinds.every((kind) => kind === 'event' || kind === 'tally') ? 2 : 1);
}
