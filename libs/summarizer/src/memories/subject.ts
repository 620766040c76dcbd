import { attributeCues } from '../languages/facts.js';
import { fold, lexicons, numberWords } from '../languages/lexicon.js';
import { Analysis } from '../text/analysis.js';
import { isCountry } from './countries.js';
import { introducedName, kindWorths, type MemoryKind } from './kinds.js';

/** What a statement is about, so that repeats and corrections are found without reading it again. It is stored as JSON. */
export interface MemorySubject {
  /** Word stems, and kinds such as `#job`. */
  readonly terms: readonly string[];
  /** The value that it gives each attribute that has only one. An empty value ends the old one. */
  readonly values?: Readonly<Record<string, string>>;
  /** Its numbers, as written. */
  readonly figures?: string;
  /** The terms that stand next to a number, and so name what it counts. */
  readonly units?: readonly string[];
  /** The terms of what it says is not so, or is disliked. */
  readonly denied?: readonly string[];
  /** It is worded as a change, or as an addition to what was said before. */
  readonly wording?: 'ends' | 'changes' | 'adds';
  /** It is about someone close to the speaker. */
  readonly isOfOther?: true;
  /** It tells what happened once, and not how things are. */
  readonly isEvent?: true;
  /** It states several things, so a correction of one leaves the others standing. */
  readonly isMixed?: true;
}

/** A clause, and what it tells of its speaker. */
export interface Told {
  readonly analysis: Analysis;
  readonly kinds: readonly MemoryKind[];
}

const maxTerms = 20;
const maxFigures = 6;
const longestValue = 40;

/** "H&M" and "5K" have too few letters to be stems. */
const shortName = /\b(?:[a-z]{1,2}&[a-z]{1,2}|\d{1,2}k|[a-z]{1,2}\d{1,2})\b/g;

const wordOrFigure = /\d+(?:[.,:]\d+)*|[a-z]+|[一二两兩三四五六七八九十]+/g;

const frameWords = lexicons.flatMap(({ facts }) => facts.frameWords.split(' '));
const frameTerms = new Set([...frameWords, ...numberWords].flatMap((word) => new Analysis(word).terms()));
const unspacedFrameWords = new RegExp(frameWords.filter((word) => word >= '\u3040').join('|'), 'g');
const stopWords = new Set(lexicons.flatMap((lexicon) => [...lexicon.stopWords]));
const valueEnders = new Set(['last', 'since', 'recently', 'yesterday', 'today', 'two', 'three', 'near']);

/** Any later statement of one of these kinds may bear on an earlier one, whatever its words. */
const linkingKinds: ReadonlySet<MemoryKind> = new Set(['home', 'job', 'diet']);

function termsOf(analysis: Analysis): string[] {
  const unframed = analysis.text.replace(unspacedFrameWords, ' ');
  const terms = (unframed === analysis.text ? analysis : new Analysis(unframed)).terms();
  return [...terms.filter((term) => !frameTerms.has(term)), ...(analysis.folded.match(shortName) ?? [])];
}

/** `whole` is the text with its quotations, which `clauses` have masked. */
export function subjectOf(whole: Analysis, clauses: readonly Told[]): MemorySubject {
  const telling = clauses.filter(({ kinds }) => kinds.length > 0);
  const kinds = new Set(telling.flatMap((clause) => clause.kinds).filter((kind) => linkingKinds.has(kind)));
  for (const kind of ['home', 'job', 'diet'] as const) if (whole.hasMark(kind)) kinds.add(kind);
  // The terms of the telling clauses come first, so that a long lead-in does not push them out.
  const words = new Set([...telling.flatMap(({ analysis }) => termsOf(analysis)), ...termsOf(whole)]);
  const terms = [...words].slice(0, maxTerms);
  const values = Object.fromEntries(telling.flatMap(valuesOf));
  const figures = figuresOf(whole);
  const units = figures ? unitsOf(whole).filter((term) => terms.includes(term)) : [];
  const denied = clauses
    .filter(({ analysis }) => analysis.shows('negation') || analysis.shows('ended'))
    .flatMap(({ analysis }) => termsOf(analysis))
    .filter((term) => terms.includes(term));
  const wording = wordingOf(whole, clauses);
  return {
    terms: [...terms, ...[...kinds].map((kind) => `#${kind}`)],
    ...(Object.keys(values).length > 0 && { values }),
    ...(figures && { figures }),
    ...(units.length > 0 && { units }),
    ...(denied.length > 0 && { denied: [...new Set(denied)] }),
    ...(wording && { wording }),
    ...(telling.some(({ analysis }) => analysis.shows('ofRelative')) && { isOfOther: true }),
    ...(whole.hasMark('event') && { isEvent: true }),
    ...(isMixed(telling, Object.keys(values)) && { isMixed: true }),
  };
}

function figuresOf(whole: Analysis): string {
  const words = whole.folded.match(wordOrFigure) ?? [];
  if (!whole.shows('quantity') && !/\d/.test(whole.folded)) return '';
  return words.filter(isFigure).slice(0, maxFigures).join(' ') || '?';
}

function unitsOf(whole: Analysis): string[] {
  const words = whole.folded.match(wordOrFigure) ?? [];
  const neighbours = words.filter((_, index) =>
    [words[index - 1], words[index + 1]].some((word) => word && isFigure(word)),
  );
  return termsOf(new Analysis(neighbours.join(' '))).slice(0, maxFigures);
}

function isFigure(word: string): boolean {
  return !/^[a-z]/.test(word) || numberWords.has(word);
}

function wordingOf(whole: Analysis, clauses: readonly Told[]): MemorySubject['wording'] {
  if (clauses.some(({ analysis }) => analysis.shows('ended'))) return 'ends';
  if (whole.shows('added')) return 'adds';
  return whole.shows('changed') ? 'changes' : undefined;
}

function isMixed(telling: readonly Told[], attributes: readonly string[]): boolean {
  const weighty = new Set(
    telling.flatMap(({ kinds }) => kinds.filter((kind) => kindWorths[kind] >= kindWorths.home)),
  );
  const joinsVerbs = attributes.length > 0 && telling.some(({ analysis }) => analysis.shows('secondVerb'));
  return telling.length > 1 || weighty.size > 1 || joinsVerbs;
}

/** The attributes to which a clause gives a value. What was so long ago may not be so now. */
export function valuesOf({ analysis, kinds }: Told): [string, string][] {
  if (analysis.shows('longAgo')) return [];
  const values = attributeCues.flatMap((cue): [string, string][] => {
    const captures = analysis.capturesOf(cue);
    if (!captures || (cue === 'replyLanguage' && !kinds.includes('instruction'))) return [];
    const value = valueOf(captures[0] ?? '');
    if (value === '' && captures.length > 0) return [];
    const broader = broaderAttribute(cue, captures[0] ?? '', value);
    if (!broader) return [[cue, value]];
    return analysis.shows('changed')
      ? [
          [cue, value],
          [broader, value],
        ]
      : [[broader, value]];
  });
  const name = introducedName(analysis);
  if (name) values.push(['name', fold(name)]);
  const [diet] = analysis.shows('negation') ? [] : (analysis.capturesOf('ownDiet') ?? []);
  if (diet) values.push(['diet', diet.slice(0, 'vegetari'.length)]);
  const [attribute, value] = analysis.capturesOf('namedAttribute') ?? [];
  if (attribute && value) values.push([`my ${attribute.replace('favourite', 'favorite')}`, valueOf(value)]);
  return values;
}

/** "In Portugal" does not contradict "in Lisbon", nor "at a bank" "at Acme", unless it is worded as a change. */
function broaderAttribute(attribute: string, captured: string, value: string): string | undefined {
  if (attribute === 'residence' && isCountry(value)) return 'country';
  return attribute === 'employer' && /^(?:an?|the|una?|uma?|une|eine\w?) /.test(captured)
    ? 'workplace'
    : undefined;
}

/** The first run of content words: "lisbon" of "lisbon with my wife". */
function valueOf(captured: string): string {
  const words = captured.replace(/[.。]+$/, '').split(' ');
  const isEmpty = (word: string): boolean => stopWords.has(word) || valueEnders.has(word);
  const start = words.findIndex((word) => !isEmpty(word));
  if (start < 0) return '';
  const end = words.findIndex((word, index) => index > start && isEmpty(word));
  return words
    .slice(start, end < 0 ? undefined : end)
    .join(' ')
    .slice(0, longestValue);
}
