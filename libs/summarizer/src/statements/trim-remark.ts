import { Analysis } from '../text/analysis.js';
import { detailsOf, scoreOf } from './details.js';

/** What may stand between two clauses. The dash of a range has no space after it. */
const clauseBreak = /,? and |, |\s?(?:[-–—]{1,2}|;)\s/g;

/** A comment has at most this many characters. */
const longestComment = 60;

/** A clause with a lower score than this has no name, figure or rare word. */
const tellingScore = 0.8;

/** "I ran a race on Saturday - it was so much fun!" loses its comment. One that restricts or tells anything stays. */
export function withoutComment(sentence: string): string {
  for (const { 0: mark, index } of sentence.matchAll(clauseBreak)) {
    const tail = sentence.slice(index + mark.length);
    if (tail.length > longestComment || !isComment(tail)) continue;
    const head = sentence.slice(0, index);
    // After anything but an event, such as a condition, the second clause may be the point.
    const opening = new Analysis(head);
    return opening.hasMark('event') && scoreOf(detailsOf(head)) >= tellingScore ? `${head}.` : sentence;
  }
  return sentence;
}

function isComment(clause: string): boolean {
  const comment = new Analysis(clause);
  if (!comment.hasMark('pointsBack') || !comment.hasVagueWord || comment.asks) return false;
  return !comment.hasCue('norm') && scoreOf(detailsOf(clause)) < tellingScore;
}
