import { longestSentence } from '../rules/excerpts.js';
import type { Sentence } from '../text/sentences.js';
import { type Clause, clausesOf } from './clauses.js';
import { kindsOf, type MemoryKind } from './kinds.js';
import { ownSentencesOf } from './own-words.js';
import { type Told, valuesOf } from './subject.js';

/** A longer sentence is quoted in parts. */
const longestWhole = 320;

/** A taste or a need is often said in passing, and the rest of its sentence tells what it is about. */
const quotedWhole: ReadonlySet<MemoryKind> = new Set(['health', 'diet', 'preference']);

const leadingConjunction =
  /^(?:and|but|so|as(?= (?:i|my)\b)|since|because|given that|y|pero|e|mas|et|mais|und|aber) /i;

export type ToldClause = Clause & Told;

/** Consecutive clauses that make one memory, with offsets into the passage. */
interface Statement {
  start: number;
  end: number;
  readonly clauses: ToldClause[];
}

export function kindsIn(clauses: readonly Told[]): MemoryKind[] {
  return clauses.flatMap(({ kinds }) => kinds);
}

function isTelling({ kinds }: Told): boolean {
  return kinds.length > 0;
}

/** A statement takes in the neighbouring sentence that it cannot do without, or that adds a name or a figure to it. */
export function statementsOf(text: string): Statement[] {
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
      // Where the sentence has several, there is no telling what the first one points at.
      const standing = groups.filter((group, at) => at > 0 || !needsAntecedent(group));
      statements.push(...standing.map((group) => statementOf(group, text)));
    } else if (neighbour && !isOpen && canLeadIn(neighbour.clauses, sentence, last)) {
      statements.push(statementOf([...neighbour.clauses, ...groups[0]!], text));
    }
    previous = { sentence, clauses };
  }
  return statements;
}

export function toldClausesOf(sentence: Sentence): ToldClause[] {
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
  // "As a teacher, she knows."
  const isOfThirdPerson =
    telling.every(({ analysis }) => analysis.shows('inRole')) &&
    !clauses.some(({ analysis }) => analysis.shows('speaker'));
  if (telling.length === 0 || isOfThirdPerson) return [];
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
  return groups
    .filter((group) => group.some(isTelling))
    .map(withoutErrand)
    .filter((group) => !isErrand(group));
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

/** "I am thinking of the park that I visited in May" is a plan, whatever it mentions. */
function isErrand(group: readonly ToldClause[]): boolean {
  const opening = group.find(({ mood }) => mood !== 'aside');
  return (
    opening !== undefined &&
    opening.analysis.shows('wish') &&
    kindsIn(group).every((kind) => kind === 'event')
  );
}

function hasValue(clause: Told): boolean {
  return valuesOf(clause).length > 0;
}

function hasSituation({ kinds }: Told): boolean {
  return kinds.some((kind) => kind === 'home' || kind === 'job' || kind === 'name');
}

/** "I bought it last week." */
function needsAntecedent(group: readonly ToldClause[]): boolean {
  const kinds = kindsIn(group);
  if (kinds.some((kind) => quotedWhole.has(kind)) && group.some(hasOwnTopic)) return false;
  // "This is Tom, I live in Leeds" stands alone, whatever it opens with.
  const { analysis } = group.find(group.some(hasSituation) ? isTelling : ({ mood }) => mood !== 'aside')!;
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
