import { z } from 'zod';
import { parseJson, stringOf } from '#messages';
import { shortQuote } from '../content/check-summary.js';
import { SummarizerFailure } from '../ports/summarizer.js';
import { sentencesOf } from '../text/sentences.js';

export interface ClaimedQuote {
  readonly quote: string;
  readonly turn?: number;
}

export interface ClaimedMemory extends ClaimedQuote {
  readonly paraphrase?: string;
  readonly attribute?: string;
  readonly replaces?: boolean;
}

export interface Note {
  readonly text: string;
  readonly date?: string;
}

export interface Answer {
  readonly facts: readonly Note[];
  readonly decisions: readonly Note[];
  readonly openQuestions: readonly Note[];
  readonly quotes: readonly ClaimedQuote[];
  readonly memories: readonly ClaimedMemory[];
}

function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => (value == null ? [] : [value].flat()), z.array(item));
}

// A model without a schema may give a bare sentence, or name the fields its own way: `{"fact": "...", "turn": 3}`.
const note = z.union([
  z.string().transform((text) => ({ text })),
  z.record(z.string(), z.unknown()).transform(({ date, ...fields }) => ({
    text: Object.values(fields)
      .filter((value) => typeof value === 'string')
      .join(': '),
    date: stringOf(date),
  })),
]);
const claimedQuote = z.union([
  z.string().transform((quote) => ({ quote })),
  z.object({ quote: z.string(), turn: z.coerce.number().optional().catch(undefined) }),
]);
// Memories are an extra, so one that is badly written is dropped, and fails no summary.
const claimedMemory = z
  .object({
    quote: z.string(),
    turn: z.coerce.number().optional().catch(undefined),
    paraphrase: z.string().optional().catch(undefined),
    attribute: z.string().optional().catch(undefined),
    replaces: z.boolean().optional().catch(undefined),
  })
  .catch({ quote: '' });
const answerFields = z.object({
  facts: listOf<Note>(note).optional(),
  summary: listOf<Note>(note).optional(),
  decisions: listOf<Note>(note).optional(),
  openQuestions: listOf<Note>(note).optional(),
  open_questions: listOf<Note>(note).optional(),
  constraints: listOf<ClaimedQuote>(claimedQuote).optional(),
  memories: listOf<ClaimedMemory>(claimedMemory).optional(),
});

/** Some servers pass on a refusal or an upstream error as an ordinary answer. */
const excuse =
  /^(?:(?:i['’]m|i am) (?:sorry|unable|not able)|sorry\b|i apologi[sz]e|i (?:can['’]?t|cannot|won['’]t)\b|as an ai\b|\[?error\b|internal server error|rate limit)/i;

/** Reads what a model wrote, however loosely it kept to the format. */
export function readAnswer(written: string): Answer {
  const text = withoutReasoning(written).trim();
  if (text === '')
    throw new SummarizerFailure('empty', 'The model answered with no text, or only with reasoning.');
  const answer = /^(?:```\w*\s*)?[{[]\s*["{\]}]|\{\s*"\w+"\s*:/.test(text) ? readJson(text) : readProse(text);
  if (Object.values(answer).every((list: readonly unknown[]) => list.length === 0)) {
    throw new SummarizerFailure('empty', 'The model left every field empty.');
  }
  return answer;
}

/** A chat template may supply the opening tag, and a model that runs out of tokens never writes the closing one. */
function withoutReasoning(text: string): string {
  const opens = /^\s*<think(?:ing)?>/.test(text);
  // A tag inside the JSON is the conversation's own text.
  const close = opens || !/^\s*[{`]/.test(text) ? /<\/think(?:ing)?>/.exec(text) : null;
  if (close) return text.slice(close.index + close[0].length);
  return opens ? '' : text;
}

function readJson(text: string): Answer {
  const bareList = /^(?:```\w*\s*)?\[\s*["\]]/.test(text);
  const json = text.slice(text.indexOf(bareList ? '[' : '{'), text.lastIndexOf(bareList ? ']' : '}') + 1);
  if (json === '') throw new SummarizerFailure('cut_off', 'The model stopped in the middle of its JSON.');
  const value = parseJson(json);
  const { data } = answerFields.safeParse(bareList ? { facts: value } : value);
  if (!data || (Object.keys(data).length === 0 && json.length > 2)) {
    throw new SummarizerFailure(
      'malformed',
      'The answer is not a JSON object of facts, decisions, openQuestions and constraints.',
    );
  }
  return {
    facts: tidy([...(data.facts ?? []), ...(data.summary ?? [])]),
    decisions: tidy(data.decisions ?? []),
    openQuestions: tidy(data.openQuestions ?? data.open_questions ?? []),
    quotes: (data.constraints ?? []).filter(({ quote }) => quote.trim() !== ''),
    memories: (data.memories ?? []).filter(({ quote }) => quote.trim() !== ''),
  };
}

function readProse(text: string): Answer {
  if (excuse.test(text)) throw new SummarizerFailure('declined', `The model declined: ${shortQuote(text)}`);
  const sentences = [...sentencesOf(text.replace(/^```\w*$/gm, ''))];
  return {
    facts: tidy(sentences.filter((entry) => !/:\**$/.test(entry.text))),
    decisions: [],
    openQuestions: [],
    quotes: [],
    memories: [],
  };
}

/** One line each, so that an item cannot pose as a quoted rule in the summary's text. "{1}" is no item. */
function tidy(notes: readonly Note[]): Note[] {
  return notes
    .map(({ text, date }) => ({ text: text.replaceAll(/[\s\u0085]+/g, ' ').trim(), date }))
    .filter(({ text }) => /\p{L}/u.test(text));
}
