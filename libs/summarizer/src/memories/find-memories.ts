import { longestSentence } from '../rules/excerpts.js';
import { Shortlist } from '../rules/shortlist.js';
import { Analysis } from '../text/analysis.js';
import type { Sentence } from '../text/sentences.js';
import { type Clause, clausesOf } from './clauses.js';
import { kindsOf, kindWorths, type MemoryKind, worthOf } from './kinds.js';
import { ownSentencesOf } from './own-words.js';
import { type MemorySubject, subjectOf, type Told, valuesOf } from './subject.js';
import { inFirstPerson } from './third-person.js';

export type { MemorySubject } from './subject.js';

/** Raise it with any change to what is found, or to its subject. Stored statements are then found again. */
export const memoriesFormat = 2;

const maxPerPassage = 24;
/** A longer message may be someone else's essay, so only what is costly to miss is taken from it. */
const longestChat = 1500;
/** A longer sentence is quoted only from its first telling clause to its last. */
const longestWhole = 320;
/** An app or an agent chose to state it, so it outranks whatever was only said in passing. */
const leastAssertedWorth = 75;

/** A taste or a need is often said in passing, and the rest of its sentence tells what it is about. */
const quotedWhole: ReadonlySet<MemoryKind> = new Set(['health', 'diet', 'preference']);

const leadingConjunction =
  /^(?:and|but|so|as(?= (?:i|my)\b)|since|because|given that|y|pero|e|mas|et|mais|und|aber) /i;

export interface MemoryRating {
  /** From 1 to 100: its rank when memories compete for room. */
  readonly worth: number;
  readonly subject: MemorySubject;
}

/** A lasting statement about the speaker, as a range of characters. */
export interface FoundMemory extends MemoryRating, Range {}

interface Range {
  readonly start: number;
  readonly end: number;
}

type ToldClause = Clause & Told;

/** Consecutive clauses that make one memory, with offsets into the passage. */
interface Statement {
  start: number;
  end: number;
  readonly clauses: ToldClause[];
}

/** The lasting statements about themselves in one passage that a user wrote, in order. They do not overlap. */
export function findMemories(text: string): FoundMemory[] {
  const found = new Shortlist<FoundMemory>(maxPerPassage);
  for (const { start, end, clauses } of statementsOf(text)) {
    const quote = text.slice(start, end);
    const worth = worthOf(kindsIn(clauses), quote);
    if (text.length > longestChat && worth < kindWorths.preference) continue;
    found.add({ start, end, worth, subject: subjectOf(new Analysis(quote), clauses) }, quote, worth);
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

/**
 * What to quote for a range that a model calls a memory: the memory that code finds there, or else its whole sentences,
 * since a part of one may have lost its "not". Nothing, where the range is not the writer's own statement.
 */
export function quotableRange(text: string, claimed: Range): Range | undefined {
  const coversClaim = ({ start, end }: Range): boolean =>
    start <= claimed.start && !/[\p{L}\p{N}]/u.test(text.slice(end, claimed.end));
  const overlapsClaim = ({ start, end }: Range): boolean => start < claimed.end && end > claimed.start;
  const found = findMemories(text).filter(overlapsClaim);
  const covering = found.find(coversClaim);
  if (covering) return { start: covering.start, end: covering.end };
  const sentences = [...ownSentencesOf(text)].filter(overlapsClaim);
  const [first, last] = [sentences[0], sentences.at(-1)];
  if (!first || last?.line !== first.line) return undefined;
  const range = { start: first.start, end: last.end };
  if (!coversClaim(range) || range.end - range.start > longestSentence) return undefined;
  const isStated = (clause: ToldClause): boolean =>
    clause.mood === 'stated' &&
    /\p{L}/u.test(
      clause.analysis.text.slice(Math.max(0, claimed.start - clause.start), claimed.end - clause.start),
    );
  const states = sentences.flatMap(toldClausesOf).filter(overlapsClaim).some(isStated);
  return states || found.length > 0 ? range : undefined;
}

function kindsIn(clauses: readonly Told[]): MemoryKind[] {
  return clauses.flatMap(({ kinds }) => kinds);
}

function isTelling({ kinds }: Told): boolean {
  return kinds.length > 0;
}

function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let previous: { sentence: Sentence; clauses: ToldClause[] } | undefined;
  for (const sentence of ownSentencesOf(text)) {
    const clauses = toldClausesOf(sentence);
    const neighbour = previous?.sentence.line === sentence.line ? previous : undefined;
    const last = statements.at(-1);
    const isOpen = last !== undefined && last.end === neighbour?.sentence.end;
    const groups = groupsOf(clauses, sentence.text.length);
    const dangles = groups.length === 1 && needsAntecedent(groups[0]!);
    if (isOpen && sentence.end - last.start <= longestWhole && (dangles || addsDetail(clauses))) {
      last.end = sentence.end;
      last.clauses.push(...clauses);
    } else if (!dangles) {
      statements.push(...groups.map((group) => statementOf(group, text)));
    } else if (neighbour && !isOpen && canLeadIn(neighbour.clauses, sentence, last)) {
      statements.push(statementOf([...neighbour.clauses, ...groups[0]!], text));
    }
    previous = { sentence, clauses };
  }
  return statements;
}

function toldClausesOf(sentence: Sentence): ToldClause[] {
  return clausesOf(sentence.text)
    .filter(({ start, end }) => end - start <= longestSentence)
    .map((clause) => ({
      ...clause,
      start: sentence.start + clause.start,
      end: sentence.start + clause.end,
      kinds: kindsInMood(clause),
    }));
}

function kindsInMood({ analysis, mood }: Clause): MemoryKind[] {
  if (mood === 'stated') return kindsOf(analysis);
  if (mood !== 'asked' || analysis.shows('unreal')) return [];
  // "What can I cook for my son who is allergic to eggs?" and "Can you always answer in French?"
  if (analysis.shows('takesForGranted') && analysis.states('health')) return ['health'];
  return analysis.states('standingWish') && !analysis.shows('aboutChat') ? ['instruction'] : [];
}

/** The runs of clauses of one sentence that are memories. */
function groupsOf(clauses: readonly ToldClause[], sentenceLength: number): ToldClause[][] {
  const telling = clauses.filter(isTelling);
  if (telling.length === 0) return [];
  // A move must be able to supersede "I live in Lisbon" and leave "and I am allergic to nuts" standing.
  const isSplit = sentenceLength > longestWhole || (telling.length > 1 && telling.some(hasValue));
  const isWhole = kindsIn(telling).some((kind) => quotedWhole.has(kind)) && !telling.some(hasSituation);
  if (isWhole && sentenceLength <= longestWhole && clauses[0]!.mood !== 'asked') return [[...clauses]];
  const groups: ToldClause[][] = [[]];
  for (const clause of clauses) {
    const group = groups.at(-1)!;
    const isLeftOut =
      !isTelling(clause) && (clause.mood === 'asked' || (clause.mood === 'aside' && group.length === 0));
    const isFull = group.length > 0 && clause.end - group[0]!.start > longestWhole;
    const startsOwn =
      isSplit && isTelling(clause) && group.some(isTelling) && clause.analysis.shows('premise');
    if (isLeftOut) groups.push([]);
    else if (isFull || startsOwn) groups.push([clause]);
    else group.push(clause);
  }
  return groups.filter((group) => group.some(isTelling)).map(withoutErrand);
}

/** Leaves out what the speaker was after that day: "I bought a bike, and I am looking for a lock." */
function withoutErrand(group: readonly ToldClause[]): ToldClause[] {
  const [first, last] = [group.findIndex(isTelling), group.findLastIndex(isTelling)];
  const errand = group.findIndex(({ analysis }, index) => index > last && analysis.shows('wish'));
  const kept = errand < 0 ? group : group.slice(0, errand);
  const { analysis } = group[first]!;
  const standsAlone = analysis.shows('premise') && !analysis.shows('pronoun');
  const followsErrand = group.slice(0, first).some((clause) => clause.analysis.shows('wish'));
  return kept.slice(standsAlone && followsErrand ? first : 0);
}

function hasValue(clause: Told): boolean {
  return valuesOf(clause).length > 0;
}

function hasSituation({ kinds }: Told): boolean {
  return kinds.some((kind) => kind === 'home' || kind === 'job' || kind === 'name');
}

/** "I bought it last week." */
function needsAntecedent(group: readonly ToldClause[]): boolean {
  const { analysis } = group.find(({ mood }) => mood !== 'aside')!;
  if (kindsIn(group).some((kind) => quotedWhole.has(kind)) && group.some(hasOwnTopic)) return false;
  return analysis.shows('dangling') || analysis.hasMark('pointsBack');
}

function hasOwnTopic({ analysis }: Told): boolean {
  return analysis.terms().length >= 3 || analysis.states('health');
}

/** "Her name is Luna.", after "I have a cat." */
function addsDetail(clauses: readonly ToldClause[]): boolean {
  const opening = clauses[0]?.analysis;
  if (!opening?.hasMark('pointsBack') || clauses.some(({ mood }) => mood !== 'stated')) return false;
  return opening.shows('quantity') || /\p{Ll} \p{Lu}\p{Ll}+[.!]?$/u.test(opening.text);
}

function canLeadIn(clauses: readonly ToldClause[], next: Sentence, last: Statement | undefined): boolean {
  const start = clauses[0]?.start;
  if (start === undefined || start < (last?.end ?? 0) || next.end - start > longestWhole) return false;
  return (
    clauses.every(({ mood, analysis }) => mood === 'stated' && !analysis.shows('aboutChat')) &&
    clauses.some(({ analysis }) => analysis.shows('speaker'))
  );
}

/** Without the conjunction and the comma that tied it to the rest of its sentence. */
function statementOf(clauses: ToldClause[], text: string): Statement {
  const [start, end] = [clauses[0]!.start, clauses.at(-1)!.end];
  const quote = text.slice(start, end);
  const isWhole = /^\p{Lu}/u.test(quote) && /[.!?]$/.test(quote);
  const conjunction = isWhole ? '' : (leadingConjunction.exec(quote)?.[0] ?? '');
  return { start: start + conjunction.length, end: end - Number(/[,;:，、；]$/.test(quote)), clauses };
}
