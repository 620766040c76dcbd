import { detailsOf, scoreOf } from '../statements/details.js';
import { Analysis } from '../text/analysis.js';
import { hasQuotation } from './quotations.js';

/** The least worth of each kind of memory: by the harm of not knowing it, and by how many conversations it bears on. */
export const kindWorths = {
  health: 94,
  diet: 88,
  name: 84,
  instruction: 82,
  home: 76,
  job: 76,
  toRemember: 74,
  preference: 68,
  identity: 62,
  household: 60,
  liking: 52,
  lifeEvent: 46,
  routine: 42,
  possession: 38,
  tally: 30,
  event: 22,
} as const;
export type MemoryKind = keyof typeof kindWorths;

/** Names, figures and rare words add at most this. */
const detailPoints = 6;

/** Inside a sentence, a clause with no more words than this is an item of a list. */
const leastTerms = 3;

/** A capital after a word of the same sentence, other than that of "I". */
const properNames = /(?<=[\p{L},] )(?!I\b)\p{Lu}\p{L}*/gu;
const namedBelonging = /\b(?:(?:[Mm]y|[Oo]ur) (?:\p{Ll}+ ){1,2}|got an? )(?!I\b)\p{Lu}/u;
/** "I'm Ana", which only its capital tells from "I'm tired". */
const introduction =
  /^(?:I['’]?m|I am|Soy|Sou [oa]|Je suis|Ich bin) (\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?)[,.!]?$/u;

const tests: Readonly<Record<MemoryKind, (clause: Analysis) => boolean>> = {
  health: (clause) =>
    clause.states('health') || (isPlain(clause) && clause.hasCue('need') && !clause.states('ownDiet')),
  diet: (clause) => clause.states('ownDiet'),
  name: (clause) =>
    clause.states('name') || clause.states('nickname') || introducedName(clause) !== undefined,
  instruction: (clause) => clause.states('standingWish') && !clause.shows('aboutChat'),
  home: (clause) => clause.states('residence'),
  job: (clause) => clause.states('employer') || clause.states('occupation'),
  toRemember: (clause) => clause.states('toRemember') && !clause.shows('aboutChat'),
  preference: (clause) => isPlain(clause) && statesPreference(clause),
  identity: (clause) =>
    (['age', 'maritalStatus', 'namedAttribute'] as const).some((cue) => clause.states(cue)) ||
    (clause.states('identity') && !clause.shows('aboutChat')),
  household: (clause) => clause.states('household') && !clause.shows('wish'),
  liking: (clause) => isPlain(clause) && clause.states('fondness'),
  lifeEvent: (clause) => clause.states('lifeEvent'),
  routine: (clause) => isPlain(clause) && (clause.states('routine') || clause.shows('ownHabit')),
  possession: (clause) => isOwn(clause) && clause.states('possession'),
  tally: (clause) => !clause.shows('aboutChat') && clause.states('tally'),
  event: (clause) => isPlain(clause) && (isTellingDeed(clause) || isTellingBelonging(clause)),
};
const kinds = Object.keys(kindWorths) as MemoryKind[];

/** A nationality, a diet and a German trade have a capital too. */
export function introducedName(clause: Analysis): string | undefined {
  const name = introduction.exec(clause.text)?.[1];
  const otherWordings = ['identity', 'ownDiet', 'occupation', 'health'] as const;
  const isName = name && detailsOf(name.toLowerCase()).size > 0;
  return isName && !otherWordings.some((cue) => clause.states(cue)) ? name : undefined;
}

function isOwn(clause: Analysis): boolean {
  return (clause.shows('speaker') || clause.states('taste')) && !clause.shows('aboutChat');
}

function isPlain(clause: Analysis): boolean {
  return isOwn(clause) && !clause.shows('wish');
}

function statesPreference(clause: Analysis): boolean {
  const isWorded = clause.hasCue('preference') || clause.hasCue('restriction') || clause.states('taste');
  return isWorded && (!clause.states('passingFeeling') || clause.states('plainTaste'));
}

/** A day or a month has a capital too, and is no name. */
function hasName(clause: Analysis): boolean {
  return (
    hasQuotation(clause.text) ||
    (clause.text.match(properNames) ?? []).some((name) => !new Analysis(name).hasMark('date'))
  );
}

function isTellingDeed(clause: Analysis): boolean {
  if (!clause.states('deed') || clause.shows('relativeClause')) return false;
  return hasName(clause) || (clause.states('occasion') && (clause.shows('when') || clause.shows('quantity')));
}

/** "My new Canon R6" and "my brother Michael": the name must follow closely. */
function isTellingBelonging(clause: Analysis): boolean {
  return (
    clause.states('belonging') &&
    namedBelonging.test(clause.text) &&
    (/^\p{Lu}/u.test(clause.text) || clause.terms().length > leastTerms)
  );
}

/** What a stated clause tells of its speaker, the worthiest first. */
export function kindsOf(clause: Analysis): MemoryKind[] {
  return kinds.filter((kind) => tests[kind](clause));
}

export function worthOf(kindsFound: readonly MemoryKind[], text: string): number {
  const least = Math.max(...kindsFound.map((kind) => kindWorths[kind]));
  return least + Math.min(detailPoints, Math.round(scoreOf(detailsOf(text))));
}
