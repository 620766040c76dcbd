import type { SummaryLine } from '#conversation';
import type { SourcePassage } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';
import { sentencesOf } from '../text/sentences.js';
import { longestRemark } from './remarks.js';

/** People take a statement back at once, and with their first words. */
const reachTurns = 2;
const readSentences = 2;

/**
 * Leaves out the statements that their speaker takes back within these messages: with "Scratch that." all of their
 * last ones, and with "Sorry, I meant Friday." those on its subject, which get the correction put after them.
 */
export function withoutRetracted(
  lines: readonly SummaryLine[],
  messages: readonly SourcePassage[],
): SummaryLine[] {
  const revised = new Map<SummaryLine, SummaryLine | undefined>();
  for (const { turn, role, speaker, text } of messages) {
    const opening = [...sentencesOf(text.slice(0, longestRemark))].slice(0, readSentences);
    const sentences = opening.map((sentence) => new Analysis(sentence.text));
    const isRetraction = sentences[0]?.hasMark('retraction') ?? false;
    if (!isRetraction && !sentences.some((sentence) => sentence.hasMark('selfCorrection'))) continue;
    const earlier = lines.filter(
      (line) =>
        line.role === role && line.speaker === speaker && line.turn < turn && turn - line.turn <= reachTurns,
    );
    const correction = opening.map((sentence) => sentence.text).join(' ');
    for (const line of earlier) {
      if (isRetraction && line.turn === earlier.at(-1)!.turn) revised.set(line, undefined);
      else if (!isRetraction && isAbout(new Analysis(correction), new Analysis(line.quote)))
        revised.set(line, {
          ...line,
          quote: `${line.quote} [later: "${correction.replaceAll(/\s+/g, ' ')}"]`,
        });
    }
  }
  return lines.flatMap((line) => (revised.has(line) ? (revised.get(line) ?? []) : line));
}

/** They share two words, or both give a date, an amount or a number. */
function isAbout(correction: Analysis, statement: Analysis): boolean {
  const terms = new Set(statement.terms());
  const both = (test: (sentence: Analysis) => boolean): boolean => test(correction) && test(statement);
  return (
    correction.terms().filter((term) => terms.has(term)).length >= 2 ||
    both((sentence) => sentence.hasMark('date')) ||
    both((sentence) => /\d/.test(sentence.folded))
  );
}
