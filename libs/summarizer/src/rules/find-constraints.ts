import type { Constraint } from '#conversation';
import { englishLexicon } from '../languages/lexicon.js';
import type { SourcePassage } from '../ports/summarizer.js';
import { Reading } from '../text/reading.js';
import type { Sentence } from '../text/sentences.js';
import { runAtOnce, runInSlices, type Steps } from '../text/steps.js';
import { longestSentence, quotableSentences } from './excerpts.js';
import { MessageSetting } from './message-setting.js';
import { openingRemark, openingTurnOf, saysSomething, weighOpening } from './opening.js';
import { Shortlist } from './shortlist.js';
import {
  hardRuleWeight,
  lightestWeight,
  preferenceWeight,
  subjectOf,
  type Verdict,
  weighSentence,
} from './weigh-sentence.js';

/** Part of every summarizer's definition. It changes when the cues or weights do. */
export const rulesVersion = 'rules-v1';
/** Of one message, and of one leaf. Only a pasted rule book has more, and its turn still holds them all. */
const mostConstraints = 1000;
const longestQuote = 280;
const longestLeadIn = 80;
const listedVerdict: Verdict = { cue: 'obligation', weight: 76, personal: false, plain: true };
const unpunctuatedWeight = 76;
/** A system message is an instruction however it is worded. A long one is mostly retrieved material. */
const systemWeight = { brief: 80, long: 40, briefLength: 1200 };

interface Finding {
  readonly sentence: Sentence;
  readonly verdict: Verdict;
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
  return runAtOnce(findingConstraints(passages));
}

/** The same, while letting the event loop turn. */
export async function findConstraintsInSlices(
  passages: readonly SourcePassage[],
  signal: AbortSignal,
): Promise<Constraint[]> {
  await runInSlices(englishLexicon.compiling(), signal);
  return runInSlices(findingConstraints(passages), signal);
}

function* findingConstraints(passages: readonly SourcePassage[]): Steps<Constraint[]> {
  const openingTurn = openingTurnOf(passages);
  const found = new Shortlist<Omit<Constraint, 'subject'>>(mostConstraints);
  for (const passage of passages) {
    if (passage.role !== 'user' && passage.role !== 'system') continue;
    for (const { quote, weight } of yield* quotesOf(passage, passage.turn === openingTurn))
      found.add({ quote, turn: passage.turn, weight }, quote, weight);
  }
  const constraints: Constraint[] = [];
  for (const constraint of found.items()) {
    constraints.push({ ...constraint, subject: subjectOf(new Reading(constraint.quote)) });
    yield;
  }
  return constraints.sort((a, b) => a.turn - b.turn);
}

/** A quote that someone else named as a rule: a repair, or a model. It weighs at least `leastWeight`. */
export function namedConstraint(quote: string, turn: number, leastWeight: number): Constraint {
  const reading = new Reading(quote.slice(0, longestSentence));
  const weight = Math.max(leastWeight, Math.round(weighSentence(reading)?.weight ?? 0));
  return { quote, turn, weight, subject: subjectOf(reading) };
}

function* quotesOf(passage: SourcePassage, opening: boolean): Steps<{ quote: string; weight: number }[]> {
  const { text, role } = passage;
  const setting = new MessageSetting(text, opening);
  const findings = yield* findingsOf(passage, setting);
  const spans: { start: number; end: number; line: number; weight: number }[] = [];
  for (const { sentence, verdict, listed, start, end } of findings) {
    const own = setting.weigh(sentence, verdict, listed);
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

function* findingsOf({ text, role }: SourcePassage, setting: MessageSetting): Steps<Finding[]> {
  const findings = new Shortlist<Finding>(mostConstraints);
  let previous: { sentence: Sentence; reading: Reading; finding: Finding | undefined } | undefined;
  let heading: Sentence | undefined;
  const remarks: Finding[] = [];
  for (const sentence of quotableSentences(text)) {
    yield;
    if (!sentence) continue;
    const reading = new Reading(sentence.text);
    if (sentence.setting !== 'item') heading = opensRuleList(reading) ? sentence : undefined;
    const listed = heading !== undefined && sentence.setting === 'item';
    const own = verdictOf(reading, listed || role === 'system');
    const verdict = setting.typedOpening ? weighOpening(reading, own) : own;
    setting.observe(sentence, reading, verdict);

    const neighbour = previous?.sentence.line === sentence.line ? previous : undefined;
    const open =
      (neighbour?.finding?.verdict.weight ?? 0) >= preferenceWeight ? neighbour?.finding : undefined;
    let finding: Finding | undefined;
    if (open && sentence.end - open.start <= longestQuote && reading.shows('followUp')) {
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
    } else if (verdict && heading !== sentence) {
      const leadIn =
        neighbour && !neighbour.finding && isLeadIn(neighbour.reading, verdict)
          ? neighbour.sentence
          : sentence;
      const needsHeading = listed && verdict === listedVerdict && previous?.sentence === heading;
      const start = needsHeading && heading ? heading.start : leadIn.start;
      finding = { sentence, verdict, listed, start, end: sentence.end };
      findings.add(finding, sentence.text, verdict.weight + edgeBonus(sentence, text.length));
    }
    if (setting.typedOpening && !finding && saysSomething(reading))
      remarks.push({ sentence, verdict: openingRemark, listed, start: sentence.start, end: sentence.end });
    previous = { sentence, reading, finding };
  }
  const found = findings.items();
  if (found.some(({ verdict }) => verdict.weight >= hardRuleWeight)) return found;
  return [...found, ...remarks].sort((a, b) => a.start - b.start);
}

function verdictOf(reading: Reading, presumed: boolean): Verdict | undefined {
  const verdict = weighSentence(reading);
  if (presumed && (verdict?.weight ?? 0) < listedVerdict.weight) return listedVerdict;
  // Without punctuation, nothing shows where the clause of "thanks that works never push to main" starts.
  if (
    verdict &&
    verdict.weight < unpunctuatedWeight &&
    reading.says('advice') &&
    reading.text.length > 20 &&
    !/[.,!?。]/.test(reading.text) &&
    !reading.shows('question')
  ) {
    return { ...verdict, weight: unpunctuatedWeight };
  }
  return verdict;
}

function opensRuleList(reading: Reading): boolean {
  return (
    reading.folded.endsWith(':') &&
    reading.text.length <= longestLeadIn &&
    reading.shows('ruleList') &&
    !weighsAlone(reading)
  );
}

/** "Never deploy these on a Friday:" is a rule even where no list follows. */
function weighsAlone(reading: Reading): boolean {
  return reading.terms().length >= 3 && reading.says('standing');
}

/** "Deploy to staging." says what "Production needs approval." is the exception to. */
function isLeadIn(reading: Reading, rule: Verdict): boolean {
  return (
    rule.weight >= preferenceWeight &&
    reading.text.length <= longestLeadIn &&
    !reading.asks &&
    reading.shows('command')
  );
}

/** What a user adds before or after a huge paste must outlast the paste's own rules. */
function edgeBonus(sentence: Sentence, length: number): number {
  return sentence.start < longestSentence || length - sentence.end < longestSentence ? 100 : 0;
}
