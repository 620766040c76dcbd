import { lexicons } from '../languages/lexicon.js';
import { Analysis } from '../text/analysis.js';

/** A part of a sentence, with offsets into it. */
export interface Clause {
  readonly start: number;
  readonly end: number;
  readonly analysis: Analysis;
  /** Only what is `stated` is the speaker's word. */
  readonly mood: 'stated' | 'asked' | 'supposed' | 'aside';
}

const joints = lexicons.flatMap(({ facts }) => facts.joints || []).join('|');
/** "My wife, Maria, is vegan" and "my son, who is six" are one clause each. */
const apposition = String.raw`(?:\S{1,24}, )?(?:who (?:is|has)|(?:is|has) (?![^?]{0,200}\?))`;
const longestPhrase = 32;
const clauseBreak = new RegExp(
  String.raw`(?<=[,;:])\s+(?!\s|${apposition})|(?<=[，、；])|\s[-–—]{1,2}\s|—|\s(?=¿|(?:${joints}))`,
  'giu',
);

export function clausesOf(sentence: string): Clause[] {
  const parts = partsOf(sentence);
  const whole = parts.length === 1 ? parts[0]!.analysis : new Analysis(sentence);
  const mayAsk = whole.asks || !/[.!]$/.test(whole.folded);
  const clauses: Clause[] = [];
  for (const part of parts) clauses.push({ ...part, mood: moodOf(part.analysis, clauses.at(-1), mayAsk) });
  // "So I am allergic to nuts?" asks by its mark alone.
  const last = clauses.at(-1);
  const asksByMark = whole.asks && clauses.every(({ mood }) => mood !== 'asked');
  if (last && asksByMark && !last.analysis.shows('reminds'))
    clauses[clauses.length - 1] = { ...last, mood: 'asked' };
  return clauses;
}

function partsOf(sentence: string): Omit<Clause, 'mood'>[] {
  const parts: Omit<Clause, 'mood'>[] = [];
  let start = 0;
  const breaks = [...sentence.matchAll(clauseBreak)].map(({ index, 0: gap }) => [index, index + gap.length]);
  for (const [end = 0, next = 0] of [...breaks, [sentence.length]]) {
    const analysis = new Analysis(sentence.slice(start, end));
    if (next > 0 && isBareStandingPhrase(analysis)) continue;
    if (end > start) parts.push({ start, end, analysis });
    start = next;
  }
  return parts;
}

/** "From now on," belongs to the clause after it. */
function isBareStandingPhrase(part: Analysis): boolean {
  return part.text.length <= longestPhrase && part.terms().length <= 1 && part.hasCue('standing');
}

function moodOf(clause: Analysis, previous: Clause | undefined, mayAsk: boolean): Clause['mood'] {
  if (clause.shows('aside')) return previous?.mood === 'supposed' ? 'supposed' : 'aside';
  const opensQuestion = mayAsk && clause.hasMark('question') && !clause.shows('relativeClause');
  if (clause.shows('asksListener') || opensQuestion || clause.text.startsWith('¿')) return 'asked';
  if (clause.shows('unreal')) return 'supposed';
  if (previous?.mood === 'supposed') return clause.shows('contrast') ? 'stated' : 'supposed';
  if (previous?.mood !== 'asked') return 'stated';
  // "…and I wake up early?" is still the question. "…since I wake up early?" is not.
  return clause.shows('premise') && (!clause.asks || clause.shows('givesReason') || clause.shows('reminds'))
    ? 'stated'
    : 'asked';
}
