import { linesOf, proseFields, type SummaryLine, worthOf } from '#conversation';
import { countTokens } from '#messages';
import { lastingWorkWorth } from '../content/compose-summary.js';
import { SummarizerFailure, type SummaryTask } from '../ports/summarizer.js';
import { greatestWorth } from '../statements/worth.js';
import type { Answer } from './read-answer.js';
import type { Batch } from './source-batches.js';

/**
 * A model's notes rank with the best statements that code finds, and each a little below the one before it. So they
 * push out no rule and no stated preference.
 */
const firstNoteWorth = greatestWorth;
const leastNoteWorth = 36;

/** The last turn of each day in the task's sources. */
function turnsByDate({ inputs, passages }: SummaryTask): Map<string, number> {
  const lines = [...inputs.flatMap(({ content }) => linesOf(content)), ...passages];
  const dated = lines
    .toSorted((a, b) => a.turn - b.turn)
    .flatMap(({ date, turn }) => (date ? [[date, turn] as const] : []));
  return new Map(dated);
}

/** The model's notes as lines. A note keeps its date only if the sources have that date. */
export function notesOf(task: SummaryTask, answer: Answer): SummaryLine[] {
  const turns = turnsByDate(task);
  const [onlyDate] = turns.size === 1 ? turns.keys() : [];
  return proseFields.flatMap((field) =>
    answer[field].map(({ text, date: claimed = '' }, position) => {
      const date = turns.has(claimed) ? claimed : onlyDate;
      const worth = Math.max(leastNoteWorth, firstNoteWorth - position);
      return { field, quote: text, turn: turns.get(date ?? '') ?? 0, date, weight: 0, worth };
    }),
  );
}

/** Beside a work log, notes rank under the files, errors and plans that it lists. */
export function rankedUnderWorkLog(
  notes: readonly SummaryLine[],
  prose: readonly SummaryLine[],
): readonly SummaryLine[] {
  if (!prose.some(({ topic }) => topic)) return notes;
  const drop = firstNoteWorth - (lastingWorkWorth - 1);
  return notes.map((note) => ({ ...note, worth: worthOf(note) - drop }));
}

/** Models overshoot a word count, so whole notes are dropped later. This refuses an answer that is no summary at all. */
export function checkNotes(task: SummaryTask, notes: readonly SummaryLine[], batch: Batch): void {
  const sizes = notes.map(({ quote }) => countTokens(quote));
  const tokens = sizes.reduce((sum, size) => sum + size, 0);
  // The last part of a split source may be so short that any note on it is longer.
  const split = task.sourceTokens > batch.tokens && task.inputs.length === 0;
  const givenTokens = split ? task.sourceTokens : Math.min(task.sourceTokens, batch.tokens);
  if (tokens > 0 && tokens >= givenTokens) {
    throw new SummarizerFailure(
      'not_smaller',
      `The model wrote ${tokens} tokens about ${givenTokens}. The answer must be shorter.`,
    );
  }
  if (tokens > task.summaryTokens || (tokens > 0 && sizes.every((size) => size > task.proseTokens))) {
    throw new SummarizerFailure(
      'over_cap',
      `The model wrote ${tokens} tokens, and the cap is ${task.proseTokens}. Write fewer and shorter sentences.`,
    );
  }
}
