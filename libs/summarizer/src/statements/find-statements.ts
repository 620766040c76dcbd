import type { Constraint, ProseField, SummaryLine } from '#conversation';
import type { SourcePassage } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';
import type { Steps } from '../text/steps.js';
import { longestRemark, type Remark, remarksOf } from './remarks.js';
import { needsContext, replyContext } from './reply-context.js';
import { worthOfSentence } from './worth.js';

/** An agent's turn may have thousands of messages. Its first and last say what was asked and what came of it. */
const maxPassages = 96;

/** A model's sentence is less often asked about later than a person's. */
const modelMerit = 0.6;
const listedMerit = 0.8;

/** A longer message is an essay or a pasted text, and each of its sentences says less about this conversation. */
const typedLength = 500;

/** For a sentence that points back at something which no line can give. */
const danglingMerit = 0.5;

interface Statement {
  readonly text: string;
  readonly worth: number;
  readonly analysis: Analysis;
}

/**
 * What the users and the assistant stated, each as a line that stands alone, in the order said. Tool results are
 * left to the work log, and sentences within `quoted` to those constraints.
 */
export function* findingStatements(
  passages: readonly SourcePassage[],
  quoted: readonly Constraint[],
): Steps<SummaryLine[]> {
  const spoken = passages.filter(({ role }) => role === 'user' || role === 'assistant');
  const lines: SummaryLine[] = [];
  for (const [index, passage] of spoken.entries()) {
    if (index >= maxPassages / 2 && index < spoken.length - maxPassages / 2) continue;
    const { turn, role, speaker, date } = passage;
    const quotes = role === 'user' ? quoted.filter((constraint) => constraint.turn === turn) : [];
    const remarks = remarksOf(passage.text).filter(
      ({ text }) => !quotes.some(({ quote }) => quote.includes(text)),
    );
    for (const { text, worth, analysis } of yield* statementsOf(passage, remarks, spoken[index - 1])) {
      const field = fieldOf(analysis, index === spoken.length - 1);
      // The answer to a question has it as its context. A user's question still says what they were after.
      if (field === 'facts' && analysis.asks && role !== 'user') continue;
      lines.push({ field, quote: text, turn, role, speaker, date, weight: 0, worth });
    }
  }
  return lines;
}

function fieldOf(analysis: Analysis, isLastMessage: boolean): ProseField {
  if (analysis.asks) return isLastMessage ? 'openQuestions' : 'facts';
  return analysis.hasMark('decision') ? 'decisions' : 'facts';
}

function* statementsOf(
  passage: SourcePassage,
  remarks: readonly Remark[],
  before: SourcePassage | undefined,
): Steps<Statement[]> {
  const isPerson = passage.role === 'user' || passage.speaker !== undefined;
  const messageMerit = (isPerson ? 1 : modelMerit) * Math.min(1, typedLength / passage.text.length) ** 0.4;
  const statements: Statement[] = [];
  for (const [index, { text, isListed, line }] of remarks.entries()) {
    yield;
    const analysis = new Analysis(text);
    const rate = (whole: string, about = analysis, merit = 1): Statement => ({
      text: whole,
      analysis: about,
      worth: worthOfSentence(about, {
        isPerson,
        line: whole,
        merit: merit * messageMerit * (isListed ? listedMerit : 1),
      }),
    });
    const previous = remarks[index - 1]?.line === line ? statements.at(-1) : undefined;
    if (previous && analysis.hasMark('pointsBack') && !analysis.asks) {
      // "It cost $40." goes with the sentence before it, or not at all.
      const joined = `${previous.text} ${text}`;
      const both =
        joined.length <= longestRemark
          ? rate(joined, previous.analysis.hasMark('smallTalk') ? analysis : previous.analysis)
          : undefined;
      if (both && both.worth >= previous.worth) statements[statements.length - 1] = both;
    } else if (index === 0 && isPerson && needsContext(analysis, passage.text)) {
      const context = before && !analysis.asks ? replyContext(text, before.text) : undefined;
      statements.push(context ? rate(`${text} ${context}`) : rate(text, analysis, danglingMerit));
    } else {
      statements.push(rate(text));
    }
  }
  return statements;
}
