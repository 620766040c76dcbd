import { type Constraint, preferenceWeight } from '#conversation';
import { shortQuote } from '../content/check-summary.js';
import { SummarizerFailure, type SummaryTask } from '../ports/summarizer.js';
import { longestSentence } from '../rules/excerpts.js';
import { namedConstraint } from '../rules/find-constraints.js';
import type { ClaimedQuote } from './read-answer.js';

/**
 * The model's quotes that add to what code `found`, in the source's own spelling and with the turn that really
 * says them. Throws if one was never said.
 */
export function verifyQuotes(
  task: SummaryTask,
  claims: readonly ClaimedQuote[],
  found: readonly Constraint[],
): Constraint[] {
  const added: Constraint[] = [];
  for (const claim of claims) {
    const pattern = patternOf(claim.quote);
    const saying = task.passages
      .filter(({ text }) => pattern.test(text))
      .toSorted((a, b) => Number(b.turn === claim.turn) - Number(a.turn === claim.turn));
    const source = saying.find(({ role }) => role === 'user' || role === 'system');
    if (!source) {
      // Said by the assistant or a tool, which set no rules, or in an input, whose rules are carried anyway.
      if (saying.length > 0 || saidInInputs(task, pattern)) continue;
      throw new SummarizerFailure(
        'invented_quote',
        `No source turn says ${shortQuote(claim.quote)}. Quotes must be copied exactly.`,
      );
    }
    const { turn, role, speaker, date } = source;
    const quote = pattern.exec(source.text)?.[0] ?? '';
    // A part of a known rule adds nothing, and may have lost its "never".
    const known = [...found, ...added].some(
      (other) => other.turn === turn && (other.quote.includes(quote) || quote.includes(other.quote)),
    );
    if (!known && /\p{L}/u.test(quote))
      added.push(namedConstraint({ quote, turn, role, speaker, date }, preferenceWeight));
  }
  return added;
}

function saidInInputs(task: SummaryTask, pattern: RegExp): boolean {
  const texts = task.inputs.flatMap(({ content }) => [
    content.text,
    ...content.constraints.map(({ quote }) => quote),
  ]);
  return [...texts, ...task.mustInclude.map(({ quote }) => quote)].some((text) => pattern.test(text));
}

/** Models tidy case, spacing, apostrophes and the final stop even when told to copy. The words must be exact. */
export function patternOf(quote: string): RegExp {
  const words = quote
    .trim()
    .slice(0, longestSentence)
    .replace(/^["“]|["”]$/g, '')
    .replace(/[.!。]$/, '')
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/['’]/g, "['’]")
    .replace(/\s+/g, '\\s{1,40}');
  return new RegExp(`${words}[.!。]?`, 'i');
}
