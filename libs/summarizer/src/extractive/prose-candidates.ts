import { type Constraint, constraintLine, type SummaryContent } from '#conversation';
import { type ProseField, type ProseItem, proseFields } from '../content/compose-summary.js';
import { lexicons } from '../languages/lexicon.js';
import type { SourcePassage, SummaryTask } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';
import { type Sentence, sentencesOf } from '../text/sentences.js';
import type { Steps } from '../text/steps.js';

export interface ProseCandidate extends ProseItem {
  readonly terms: readonly string[];
  /** A factor of its score, for its speaker, kind and detail. `rankProse` supplies the worth of its terms. */
  readonly merit: number;
  /** The turn or input that it comes from. */
  readonly origin: number;
}

const assistantPrefixes = lexicons.map(({ language }) => `${language.assistantLabel}: `);
const assistantMerit = 0.5;
const decisionMerit = 0.5;
/** An item in the assistant's lists is more often a fragment of a table than a statement. */
const listItemShare = 0.3;
const longestItem = 280;
/** A long message says what it is about at its start and what is wanted at its end. Only those are read. */
const headLength = 2400;
const tailLength = 600;
/** An agent's turn may have thousands of messages. Its first and last say what was asked and what came of it. */
const maxPassages = 96;

/** The sentences of users and of the assistant, and the prose of the inputs. Tool results are data, and stay out. */
export function* proseCandidates(task: SummaryTask, found: readonly Constraint[]): Steps<ProseCandidate[]> {
  const candidates: ProseCandidate[] = [];
  const add = (analysis: Analysis, text: string, field: ProseField, merit: number, origin: number): void => {
    const terms = analysis.terms();
    const position = candidates.length;
    candidates.push({ field, text, terms, merit: merit * detailFactor(analysis.text), origin, position });
  };

  for (const input of task.inputs) {
    // Later turns may have answered an earlier input's questions.
    const latest = input === task.inputs.at(-1) && task.passages.length === 0;
    for (const { field, text } of itemsOf(input.content)) {
      if (field === 'openQuestions' && !latest) continue;
      const analysis = new Analysis(text.slice(0, longestItem));
      const speaker = assistantPrefixes.some((prefix) => text.startsWith(prefix)) ? assistantMerit : 1;
      add(analysis, text, field, speaker + (field === 'decisions' ? decisionMerit : 0), input.firstTurn);
    }
    yield;
  }

  const spoken = task.passages.filter(({ role }) => role === 'user' || role === 'assistant');
  const read =
    spoken.length <= maxPassages
      ? spoken
      : [...spoken.slice(0, maxPassages / 2), ...spoken.slice(-maxPassages / 2)];
  // One short sentence does not settle the language.
  const { assistantLabel } = new Analysis(
    read
      .slice(0, 4)
      .map(({ text }) => text.slice(0, 120))
      .join(' '),
  );
  for (const passage of read) {
    const quotes = passage.role === 'user' ? found.filter(({ turn }) => turn === passage.turn) : [];
    for (const { text: sentence, block } of readableSentences(passage.text)) {
      yield;
      if (quotes.some(({ quote }) => quote.includes(sentence))) continue;
      const analysis = new Analysis(sentence);
      const { field, merit } = classify(analysis, passage, passage === spoken.at(-1));
      const text = passage.role === 'assistant' ? `${assistantLabel}: ${sentence}` : sentence;
      const share = passage.role === 'assistant' && block === 'item' ? listItemShare : 1;
      if (merit > 0) add(analysis, text, field, merit * share, passage.turn);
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

function standsAlone({ text, block }: Sentence): boolean {
  const prose = block === 'prose' || block === 'item';
  return prose && text.length <= longestItem && /[\p{L}\p{N}]/u.test(text) && !/[:：]\**$/.test(text);
}

function classify(
  analysis: Analysis,
  { role }: SourcePassage,
  last: boolean,
): { field: ProseField; merit: number } {
  const speaker = role === 'user' ? 1 : assistantMerit;
  if (analysis.asks) {
    // An open question is what the next turn answers. An answered one still says what the user was after.
    return last ? { field: 'openQuestions', merit: 1 } : { field: 'facts', merit: role === 'user' ? 0.4 : 0 };
  }
  if (analysis.hasMark('decision')) return { field: 'decisions', merit: speaker + decisionMerit };
  return { field: 'facts', merit: speaker * (analysis.hasMark('smallTalk') ? 0.35 : 1) };
}

/** Figures, identifiers and names are what a later turn asks for. */
function detailFactor(sentence: string): number {
  return 1 + (/\d/.test(sentence) ? 0.6 : 0) + (/[\p{Ll}] \p{Lu}\p{L}/u.test(sentence) ? 0.3 : 0);
}
