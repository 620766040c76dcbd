import { Analysis } from '../text/analysis.js';
import { detailsOf, scoreOf } from './details.js';

/** A dash or a semicolon between clauses. The dash of a range has no space after it. */
const clauseBreak = /\s?(?:[-–—]{1,2}|;)\s/g;

/** A clause with a lower score than this has no name, figure or rare word. */
const tellingScore = 0.6;

/** "I ran a race on Saturday - it was so much fun!" loses its comment. One that restricts or tells anything stays. */
export function withoutComment(sentence: string): string {
  const last = [...sentence.matchAll(clauseBreak)].at(-1);
  if (!last) return sentence;
  const [head, tail] = [sentence.slice(0, last.index), sentence.slice(last.index + last[0].length)];
  if (scoreOf(detailsOf(tail)) >= tellingScore || scoreOf(detailsOf(head)) < tellingScore) return sentence;
  const comment = new Analysis(tail);
  const isComment = comment.hasMark('pointsBack') && comment.hasVagueWord && !comment.hasCue('norm');
  return isComment && !comment.asks ? `${head}.` : sentence;
}
