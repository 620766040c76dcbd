import type { Constraint, ProseField, SummaryLine } from '#conversation';
import { countTokens } from '#messages';
import type { SourcePassage } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';
import { longestRemark, remarksOf } from './remarks.js';
import { needsContext, PrecedingMessage } from './reply-context.js';
import { withoutRetracted } from './retractions.js';
import { withoutComment } from './trim-remark.js';
import { namesOf, type Utterance, utterancesOf } from './utterances.js';
import { lengthMerit, valueOf, worthFor } from './worth.js';

/** Factors for where a sentence stands. */
const merits = {
  /** A model's sentence is less often asked about later than a person's. */
  model: 0.6,
  listed: 0.8,
  /** What was worth asking is worth keeping. */
  answer: 1.6,
  /** It points back at something that no line can give. */
  dangling: 0.6,
  /** All of its words are those of the message before, so it only reacts. */
  echo: 0.5,
};

/** An answer is within this many sentences of the question. */
const answerSentences = 2;

/** A sentence with less value than this is a greeting or an exclamation, which no later "it" refers to. */
const leastAntecedentValue = 0.4;

/** A reply with fewer terms than this says nothing without its question. */
const leastOwnTerms = 2;

interface Statement {
  readonly text: string;
  readonly turn: number;
  /** See `valueOf`. */
  readonly value: number;
  readonly tokens: number;
  /** Of its first sentence. */
  readonly analysis: Analysis;
}

/**
 * What the users and the assistant stated, each as a line that stands alone, in the order said. Tool results are
 * left to the work log, and sentences within `quoted` to those constraints.
 */
export function findStatements(
  passages: readonly SourcePassage[],
  quoted: readonly Constraint[],
): SummaryLine[] {
  const utterances = utterancesOf(passages);
  const messages = utterances.flatMap((utterance) => utterance.messages);
  const names = namesOf(messages);
  const lines: SummaryLine[] = [];
  for (const [index, utterance] of utterances.entries()) {
    const { role, speaker, date } = utterance.messages[0]!;
    const isQuoted = (text: string, turn: number): boolean =>
      role === 'user' && quoted.some((own) => own.turn === turn && own.quote.includes(text));
    const before = new PrecedingMessage(utterances[index - 1]?.text ?? '');
    for (const { text, turn, value, tokens, analysis } of statementsOf(utterance, before, names, isQuoted)) {
      const field = fieldOf(analysis, index === utterances.length - 1);
      // The answer to a question has it as its context. A user's question still says what they were after.
      if (field === 'facts' && analysis.asks && role !== 'user') continue;
      lines.push({
        field,
        quote: text,
        turn,
        role,
        speaker,
        date,
        weight: 0,
        worth: worthFor(value, tokens),
      });
    }
  }
  return withoutRetracted(lines, messages);
}

function fieldOf(analysis: Analysis, isLastMessage: boolean): ProseField {
  if (analysis.asks) return isLastMessage ? 'openQuestions' : 'facts';
  return analysis.hasMark('decision') ? 'decisions' : 'facts';
}

function statementsOf(
  { text: message, isPerson, messages }: Utterance,
  before: PrecedingMessage,
  names: ReadonlySet<string>,
  isQuoted: (text: string, turn: number) => boolean,
): Statement[] {
  const messageMerit = (isPerson ? 1 : merits.model) * lengthMerit(message.length);
  const statements: Statement[] = [];
  /** The sentence that an "it" would refer to. `isKept` means that it ends `statements`. */
  let antecedent: { statement: Statement; line: number; isKept: boolean } | undefined;
  const remarks = messages.flatMap(({ text, turn }) =>
    remarksOf(text).map((remark) => ({ ...remark, turn })),
  );
  for (const [index, { text: written, turn, isListed, line }] of remarks.entries()) {
    const text = isListed ? written : withoutComment(written);
    const analysis = new Analysis(text);
    const merit =
      messageMerit * (isListed ? merits.listed : 1) * (isPerson ? replyMerit(analysis, index, before) : 1);
    const value = merit * valueOf(analysis, { isPerson, names });
    const own: Statement = { text, turn, value, tokens: countTokens(text), analysis };
    const pointsBack = analysis.hasMark('pointsBack') && !analysis.asks;
    if (isQuoted(written, turn)) {
      antecedent = { statement: own, line, isKept: false };
    } else if (pointsBack && antecedent?.line === line) {
      // "It cost $40." goes with the sentence before it, or not at all.
      const both = joined(antecedent.statement, own, antecedent.isKept);
      if (!both) continue;
      statements.splice(statements.length - Number(antecedent.isKept), 1, both);
      antecedent = { statement: both, line, isKept: true };
    } else {
      const opens = antecedent === undefined && index <= answerSentences && isPerson;
      const whole =
        opens && needsContext(analysis, message) ? inContext(own, before) : alone(own, pointsBack);
      if (!whole || whole.value === 0) continue;
      statements.push(whole);
      antecedent =
        whole.value >= leastAntecedentValue * messageMerit
          ? { statement: whole, line, isKept: true }
          : undefined;
    }
  }
  return statements;
}

function replyMerit(sentence: Analysis, index: number, before: PrecedingMessage): number {
  if (index < answerSentences && before.question !== undefined) return merits.answer;
  return 1 - (1 - merits.echo) * before.shareOf(sentence.terms());
}

/** Undefined where the second would only thin out the first. A first that is quoted elsewhere is mere context. */
function joined(first: Statement, second: Statement, firstCounts: boolean): Statement | undefined {
  const text = `${first.text}${/[\p{L}\p{N}]$/u.test(first.text) ? ' / ' : ' '}${second.text}`;
  const value = (firstCounts ? first.value : 0) + second.value;
  const both = { ...first, text, value, tokens: first.tokens + second.tokens };
  const gains = !firstCounts || worthFor(value, both.tokens) >= worthFor(first.value, first.tokens);
  return gains && text.length <= longestRemark ? both : undefined;
}

function alone(own: Statement, pointsBack: boolean): Statement {
  return pointsBack ? { ...own, value: merits.dangling * own.value } : own;
}

/** A reply with what it answers. Where that is unknown, it stays only if it has something of its own to say. */
function inContext(reply: Statement, before: PrecedingMessage): Statement | undefined {
  const context = reply.analysis.asks ? undefined : before.contextOf(reply.text);
  if (!context) return reply.analysis.terms().length >= leastOwnTerms ? alone(reply, true) : undefined;
  const text = `${reply.text} ${context.text}`;
  return { ...reply, text, value: reply.value + context.score, tokens: countTokens(text) };
}
