import type { Constraint } from '#conversation';
import { type ProseField, type ProseItem, proseFields } from '../content/compose-summary.js';
import type { SourcePassage, SummaryTask } from '../summarizer.js';
import { Reading } from '../text/reading.js';
import { sentencesOf } from '../text/sentences.js';
import type { Steps } from '../text/steps.js';

export interface ProseCandidate extends ProseItem {
  readonly terms: readonly string[];
  /** What it is worth, apart from how central its terms are. */
  readonly merit: number;
  /** The turn or input that it comes from. */
  readonly origin: number;
}

const longestItem = 280;
/** A long message says what it is about at its start and what is wanted at its end. Only those are read. */
const headLength = 2400;
const tailLength = 600;
/** An agent's turn may have thousands of messages. Its first and last say what was asked and what came of it. */
const mostPassages = 96;

/** The sentences of users and of the assistant, and the prose of the inputs. Tool results are data, and stay out. */
export function* proseCandidates(task: SummaryTask, found: readonly Constraint[]): Steps<ProseCandidate[]> {
  const candidates: ProseCandidate[] = [];
  const add = (reading: Reading, text: string, field: ProseField, merit: number, origin: number): void => {
    candidates.push({
      field,
      text,
      terms: reading.terms(),
      merit: merit * detail(reading.text),
      origin,
      position: candidates.length,
    });
  };

  for (const input of task.inputs) {
    // Later turns may have answered an earlier input's questions.
    const latest = input === task.inputs.at(-1) && task.passages.length === 0;
    for (const { field, text } of itemsOf(input.content)) {
      if (field !== 'openQuestions' || latest)
        add(
          new Reading(text.slice(0, longestItem)),
          text,
          field,
          field === 'decisions' ? 1.3 : 1,
          input.firstTurn,
        );
    }
    yield;
  }

  const spoken = task.passages.filter(({ role }) => role === 'user' || role === 'assistant');
  const read =
    spoken.length <= mostPassages
      ? spoken
      : [...spoken.slice(0, mostPassages / 2), ...spoken.slice(-mostPassages / 2)];
  for (const passage of read) {
    const quotes = passage.role === 'user' ? found.filter(({ turn }) => turn === passage.turn) : [];
    for (const sentence of readableSentences(passage.text)) {
      if (quotes.some(({ quote }) => quote.includes(sentence))) continue;
      const reading = new Reading(sentence);
      const { field, merit } = classify(reading, passage, passage === spoken.at(-1));
      const text = passage.role === 'assistant' ? `${reading.assistantLabel}: ${sentence}` : sentence;
      if (merit > 0) add(reading, text, field, merit, passage.turn);
    }
    yield;
  }
  return candidates;
}

/** Free text from a client has no fields, so its sentences are its facts. */
function itemsOf(content: SummaryTask['inputs'][number]['content']): { field: ProseField; text: string }[] {
  const items = proseFields.flatMap((field) => content[field].map((text) => ({ field, text })));
  if (items.length > 0) return items;
  return readableSentences(content.text)
    .filter(
      (text) =>
        !content.constraints.some(
          ({ quote }) => text.includes(quote) || quote.includes(text.replace(/^Turn \d+: "|"$/g, '')),
        ),
    )
    .map((text) => ({ field: 'facts', text }));
}

function readableSentences(text: string): string[] {
  const parts =
    text.length <= headLength + tailLength ? [text] : [text.slice(0, headLength), text.slice(-tailLength)];
  return parts.flatMap((part, index) => {
    const sentences = [...sentencesOf(part)];
    // The sentence at a cut is a fragment.
    const whole = parts.length === 1 ? sentences : index === 0 ? sentences.slice(0, -1) : sentences.slice(1);
    return whole
      .filter(
        ({ text: sentence, setting }) =>
          setting !== 'code' && setting !== 'quoted' && sentence.length <= longestItem,
      )
      .map(({ text: sentence }) => sentence)
      .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence) && !/[:：]\**$/.test(sentence));
  });
}

function classify(
  reading: Reading,
  { role }: SourcePassage,
  last: boolean,
): { field: ProseField; merit: number } {
  const speaker = role === 'user' ? 1 : 0.6;
  if (reading.asks) {
    // An answered question of the user still says what the conversation was about.
    return last
      ? { field: 'openQuestions', merit: speaker }
      : { field: 'facts', merit: role === 'user' ? 0.4 : 0 };
  }
  if (reading.shows('decision')) return { field: 'decisions', merit: speaker + 0.5 };
  return { field: 'facts', merit: speaker * (reading.shows('smallTalk') ? 0.35 : 1) };
}

/** Figures, identifiers and names are what a later turn asks for. */
function detail(sentence: string): number {
  return 1 + (/\d/.test(sentence) ? 0.6 : 0) + (/[\p{Ll}] \p{Lu}\p{L}/u.test(sentence) ? 0.3 : 0);
}
