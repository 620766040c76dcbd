import { longestSentence } from '../rules/excerpts.js';
import type { TextRange } from '../text/sentences.js';
import { findMemories } from './find-memories.js';
import { ownSentencesOf } from './own-words.js';
import { type ToldClause, toldClausesOf } from './statements.js';

/**
 * What to quote for a range that a model calls a memory: the memory that code finds there, or else its whole sentences,
 * since a part of one may have lost its "not". Nothing, where the range is not the writer's own statement.
 */
export function quotableRange(text: string, claimed: TextRange): TextRange | undefined {
  const coversClaim = ({ start, end }: TextRange): boolean =>
    start <= claimed.start && !/[\p{L}\p{N}]/u.test(text.slice(end, claimed.end));
  const overlapsClaim = ({ start, end }: TextRange): boolean => start < claimed.end && end > claimed.start;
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
