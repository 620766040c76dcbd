import { type Constraint, constraintLine, type SummaryContent } from '#conversation';
import { type ProseField, type ProseItem, proseFields } from '../content/compose-summary.js';
import { lexicons } from '../languages/lexicon.js';
import type { SourcePassage, SummaryTask } from '../ports/summarizer.js';
import { Reading } from '../text/reading.js';
import { type Sentence, sentencesOf } from '../text/sentences.js';
import type { Steps } from '../text/steps.js';

export interface ProseCandidate extends ProseItem {
  readonly terms: readonly string[];
  /** What it is worth, apart from how central its terms are. */
  readonly merit: number;
  /** The turn or input that it comes from. */
  readonly origin: number;
}

const assistantPrefixes = lexicons.map(({ language }) => `${language.assistantLabel}: `);
const assistantMerit = 0.5;
const decisionMerit = 0.5;
/** An item of the assistant's lists is a scrap of a table more often than a statement. */
const listItemShare = 0.3;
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
      if (field === 'openQuestions' && !latest) continue;
      const reading = new Reading(text.slice(0, longestItem));
      const speaker = assistantPrefixes.some((prefix) => text.startsWith(prefix)) ? assistantMerit : 1;
      add(reading, text, field, speaker + (field === 'decisions' ? decisionMerit : 0), input.firstTurn);
    }
    yield;
  }

  const spoken = task.passages.filter(({ role }) => role === 'user' || role === 'assistant');
  const read =
    spoken.length <= mostPassages
      ? spoken
      : [...spoken.slice(0, mostPassages / 2), ...spoken.slice(-mostPassages / 2)];
  // One short sentence does not settle the language.
  const { assistantLabel } = new Reading(
    read
      .slice(0, 4)
      .map(({ text }) => text.slice(0, 120))
      .join(' '),
  );
  for (const passage of read) {
    const quotes = passage.role === 'user' ? found.filter(({ turn }) => turn === passage.turn) : [];
    for (const { text: sentence, setting } of readableSentences(passage.text)) {
      yield;
      if (quotes.some(({ quote }) => quote.includes(sentence))) continue;
      const reading = new Reading(sentence);
      const { field, merit } = classify(reading, passage, passage === spoken.at(-1));
      const text = passage.role === 'assistant' ? `${assistantLabel}: ${sentence}` : sentence;
      const share = passage.role === 'assistant' && setting === 'item' ? listItemShare : 1;
      if (merit > 0) add(reading, text, field, merit * share, passage.turn);
    }
  }
  return candidates;
}

/** Free text from a client has no fields, so its sentences are its facts. */
function itemsOf(content: SummaryContent): { field: ProseField; text: string }[] {
  const items = proseFields.flatMap((field) => content[field].map((text) => ({ field, text })));
  if (items.length > 0) return items;
  const prose = content.constraints.reduce(
    (text, constraint) => text.replace(constraintLine(constraint), '').replace(constraint.quote, ''),
    content.text,
  );
  return readableSentences(prose).map(({ text }) => ({ field: 'facts', text }));
}

function readableSentences(text: string): Sentence[] {
  // The sentence at a cut is a fragment.
  const sentences =
    text.length <= headLength + tailLength
      ? [...sentencesOf(text)]
      : [
          ...[...sentencesOf(text.slice(0, headLength))].slice(0, -1),
          ...[...sentencesOf(text.slice(-tailLength))].slice(1),
        ];
  return sentences.filter(standsAlone);
}

function standsAlone({ text, setting }: Sentence): boolean {
  const prose = setting === 'prose' || setting === 'item';
  return prose && text.length <= longestItem && /[\p{L}\p{N}]/u.test(text) && !/[:：]\**$/.test(text);
}

function classify(
  reading: Reading,
  { role }: SourcePassage,
  last: boolean,
): { field: ProseField; merit: number } {
  const speaker = role === 'user' ? 1 : assistantMerit;
  if (reading.asks) {
    // An open question is what the next turn answers. An answered one still says what the user was after.
    return last ? { field: 'openQuestions', merit: 1 } : { field: 'facts', merit: role === 'user' ? 0.4 : 0 };
  }
  if (reading.shows('decision')) return { field: 'decisions', merit: speaker + decisionMerit };
  return { field: 'facts', merit: speaker * (reading.shows('smallTalk') ? 0.35 : 1) };
}

/** Figures, identifiers and names are what a later turn asks for. */
function detail(sentence: string): number {
  return 1 + (/\d/.test(sentence) ? 0.6 : 0) + (/[\p{Ll}] \p{Lu}\p{L}/u.test(sentence) ? 0.3 : 0);
}
