import { type Constraint, hardRuleWeight, lastOpeningTurn, preferenceWeight } from '#conversation';
import type { Task } from '#threads';
import type { RequiredQuote, SourcePassage } from '../ports/summarizer.js';
import { worthOfConstraint } from '../statements/worth.js';
import { Analysis } from '../text/analysis.js';
import type { Sentence } from '../text/sentences.js';
import { longestSentence, quotableSentences } from './excerpts.js';
import { weighLoneStatements } from './lone-statements.js';
import { MessageContext } from './message-context.js';
import { openingRemark, openingTurnOf, saysSomething, weighOpening } from './opening.js';
import { Shortlist } from './shortlist.js';
import { Surroundings } from './surroundings.js';
import { lightestWeight, subjectOf, type Rating, weighSentence } from './weigh-sentence.js';

/** Part of every summarizer's definition. It changes when the cues or weights do. */
export const rulesVersion = 'rules-v3';
/** The cap for one message, and for one leaf. Only a pasted rule book has more, and they stay in its turn. */
const maxConstraints = 1000;
const longestQuote = 280;
const longestLeadIn = 80;
const listedRating: Rating = { cue: 'obligation', weight: 76, personal: false, plain: true };
/** For a command within a longer message that has no punctuation. */
const unpunctuatedWeight = 76;
const shortestRunOn = 20;
/** More than any weight. */
const edgeRank = 100;
/** A system message is an instruction however it is worded. A long one is mostly retrieved material. */
const systemWeight = { brief: 80, long: 40, briefLength: 1200 };

type Quote = Pick<Constraint, 'quote' | 'weight'>;

interface Finding {
  readonly sentence: Sentence;
  readonly rating: Rating;
  readonly listed: boolean;
  /** The span to quote, which takes in a neighbour that the rule cannot do without. */
  readonly start: number;
  end: number;
}

/**
 * The rules and preferences that users and system messages state, as verbatim quotes in turn order.
 * The assistant's words and tool results set no rules.
 */
export function findConstraints(passages: readonly SourcePassage[]): Constraint[] {
  const openingTurn = openingTurnOf(passages);
  const found = new Shortlist<Constraint & { messageLength: number }>(maxConstraints);
  const loneWeights = weighLoneStatements(passages);
  for (const [index, passage] of passages.entries()) {
    if (passage.role !== 'user' && passage.role !== 'system') continue;
    const { turn, role, speaker, date } = passage;
    const context = new MessageContext(passage.text, turn === openingTurn, new Surroundings(passages, index));
    const quotes = withLoneStatement(passage, quotesOf(passage, context), loneWeights.get(passage));
    for (const { quote, weight } of quotes)
      found.add(
        { quote, turn, role, speaker, date, weight, messageLength: passage.text.length },
        quote,
        weight,
      );
  }
  const constraints = found.items().map(({ messageLength, ...constraint }): Constraint => {
    const analysis = new Analysis(constraint.quote);
    const rated = { ...constraint, subject: subjectOf(analysis) };
    return { ...rated, worth: worthOfConstraint(rated, analysis, messageLength) };
  });
  return constraints.sort((a, b) => a.turn - b.turn);
}

export const findConstraintsTask: Task<readonly SourcePassage[], Constraint[]> = {
  name: 'findConstraints',
  pool: 'requests',
  run: findConstraints,
};

/** Too light for a preference, and neither a correction nor the opening. It may be told as a plain statement. */
export function isRemark({ weight, subject, turn }: Constraint): boolean {
  return weight < preferenceWeight && !subject?.amends && turn > lastOpeningTurn;
}

/** A quote that someone else named as a rule: a repair, or a model. It weighs at least `leastWeight`. */
export function namedConstraint(said: RequiredQuote, leastWeight: number): Constraint {
  const analysis = new Analysis(said.quote.slice(0, longestSentence));
  const weight = Math.max(leastWeight, Math.round(weighSentence(analysis)?.weight ?? 0));
  return { ...said, weight, subject: subjectOf(analysis) };
}

/** A lone statement is quoted whole, unless its wording gives a part of it more weight. */
function withLoneStatement({ text }: SourcePassage, quotes: Quote[], loneWeight = 0): Quote[] {
  const isHeavier = loneWeight > 0 && quotes.every(({ weight }) => weight < loneWeight);
  return isHeavier ? [{ quote: text.trim(), weight: loneWeight }] : quotes;
}

function quotesOf(passage: SourcePassage, context: MessageContext): Quote[] {
  const { text, role } = passage;
  const findings = findingsOf(passage, context);
  const spans: { start: number; end: number; line: number; weight: number }[] = [];
  for (const { sentence, rating, listed, start, end } of findings) {
    const own = context.weigh(sentence, rating, listed);
    const floor = text.length <= systemWeight.briefLength ? systemWeight.brief : systemWeight.long;
    const weight = Math.min(100, Math.round(role === 'system' ? Math.max(floor, own) : own));
    if (weight < lightestWeight) continue;
    const last = spans.at(-1);
    const continues =
      last?.line === sentence.line &&
      start - last.end <= 2 &&
      end - last.start <= longestQuote &&
      Math.min(last.weight, weight) >= preferenceWeight;
    if (continues) Object.assign(last, { end, weight: Math.max(last.weight, weight) });
    else spans.push({ start, end, line: sentence.line, weight });
  }
  return spans.map(({ start, end, weight }) => ({ quote: text.slice(start, end), weight }));
}

function findingsOf({ text, role }: SourcePassage, context: MessageContext): Finding[] {
  const findings = new Shortlist<Finding>(maxConstraints);
  let previous: { sentence: Sentence; analysis: Analysis; finding: Finding | undefined } | undefined;
  let heading: Sentence | undefined;
  const remarks: Finding[] = [];
  for (const sentence of quotableSentences(text)) {
    const analysis = new Analysis(sentence.text);
    if (sentence.block !== 'item') heading = opensRuleList(analysis) ? sentence : undefined;
    const listed = heading !== undefined && sentence.block === 'item';
    const own = ratingOf(analysis, listed || role === 'system', context.around.isInBurst);
    const rating = context.typedOpening ? weighOpening(analysis, own) : own;
    context.observe(sentence, analysis, rating);

    const neighbour = previous?.sentence.line === sentence.line ? previous : undefined;
    const open =
      (neighbour?.finding?.rating.weight ?? 0) >= preferenceWeight ? neighbour?.finding : undefined;
    let finding: Finding | undefined;
    if (open && sentence.end - open.start <= longestQuote && analysis.hasMark('followUp')) {
      open.end = sentence.end;
      finding = open;
    } else if (
      listed &&
      heading &&
      previous?.finding?.start === heading.start &&
      sentence.end - heading.start <= longestSentence
    ) {
      // Under "Never:" or "My allergies:" an item means nothing without its heading.
      finding = previous.finding;
      finding.end = sentence.end;
    } else if (rating && heading !== sentence) {
      const leadIn =
        neighbour && !neighbour.finding && isLeadIn(neighbour.analysis, rating)
          ? neighbour.sentence
          : sentence;
      const needsHeading = listed && rating === listedRating && previous?.sentence === heading;
      const start = needsHeading && heading ? heading.start : leadIn.start;
      finding = { sentence, rating, listed, start, end: sentence.end };
      findings.add(finding, sentence.text, rating.weight + edgeBonus(sentence, text.length));
    }
    if (context.typedOpening && !finding && saysSomething(analysis))
      remarks.push({ sentence, rating: openingRemark, listed, start: sentence.start, end: sentence.end });
    previous = { sentence, analysis, finding };
  }
  const found = findings.items();
  if (found.some(({ rating }) => rating.weight >= hardRuleWeight)) return found;
  return [...found, ...remarks].sort((a, b) => a.start - b.start);
}

function ratingOf(analysis: Analysis, presumed: boolean, isInBurst: boolean): Rating | undefined {
  const rating = weighSentence(analysis);
  if (presumed && (rating?.weight ?? 0) < listedRating.weight) return listedRating;
  // Without punctuation, nothing shows where the clause of "thanks that works never push to main" starts.
  if (
    rating &&
    rating.weight < unpunctuatedWeight &&
    analysis.hasCue('advice') &&
    analysis.text.length > shortestRunOn &&
    !isInBurst &&
    (analysis.hasMark('bareReply') || analysis.hasMark('smallTalk')) &&
    !/[.,!?。]/.test(analysis.text) &&
    !analysis.hasMark('question')
  ) {
    return { ...rating, weight: unpunctuatedWeight };
  }
  return rating;
}

function opensRuleList(analysis: Analysis): boolean {
  return (
    analysis.folded.endsWith(':') &&
    analysis.text.length <= longestLeadIn &&
    analysis.hasMark('ruleList') &&
    !weighsAlone(analysis)
  );
}

/** "Never deploy these on a Friday:" is a rule even where no list follows. */
function weighsAlone(analysis: Analysis): boolean {
  return analysis.terms().length >= 3 && analysis.hasCue('standing');
}

/** "Deploy to staging." says what "Production needs approval." is the exception to. */
function isLeadIn(analysis: Analysis, rule: Rating): boolean {
  return (
    rule.weight >= preferenceWeight &&
    analysis.text.length <= longestLeadIn &&
    !analysis.asks &&
    analysis.hasMark('command')
  );
}

/** What a user adds before or after a huge paste must outlast the paste's own rules. */
function edgeBonus(sentence: Sentence, length: number): number {
  return sentence.start < longestSentence || length - sentence.end < longestSentence ? edgeRank : 0;
}
