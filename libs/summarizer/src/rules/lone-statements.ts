import { hardRuleWeight } from '#conversation';
import type { SourcePassage } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';
import { sentencesOf } from '../text/sentences.js';
import { earlyShare } from './opening.js';
import { Surroundings } from './surroundings.js';
import { restricts, weighSentence } from './weigh-sentence.js';

// No list of wordings is complete. But a message that is one short statement or command, and nothing else, was sent in
// order to say that, in any language. This file weighs such a message by its form and by the messages around it.

const longestMessage = 280;
const mostSentences = 2;

/** With nothing for or against it, a lone statement competes like any other sentence. */
const baseWeight = 52;

/** From this weight it is quoted. */
const leastWeight = 62;

/** It stays under a rule whose wording is known. It is a hard rule only if it restricts or gives a figure. */
const greatestWeight = 78;

/** Being early or acknowledged is by itself enough to pass the changes of a work log. */
const points = {
  /** In the present, and with a word that restricts. */
  norm: 20,
  restricts: 8,
  figure: 8,
  early: 19,
  acknowledged: 19,
  story: -18,
  task: -8,
  exclaims: -8,
  /** One of several messages in a row, so no more alone than a sentence in a paragraph. */
  inBurst: -14,
  /** It takes up the words of the message before it, or points back at it. */
  responds: -14,
  followsQuestion: -2,
  /** The assistant went to work on it, so it was a request. */
  actedOn: -12,
  /** For each other one nearby that weighs about as much: some people write nothing but short statements. */
  peer: -5,
};
const peerMargin = 4;

/** Where so many of the users' messages are lone statements, being one shows nothing, unless it is acknowledged. */
const habit = { leastShare: 0.75, leastCount: 6 };

/** The weight of each message that is a lone statement worth quoting. */
export function weighLoneStatements(passages: readonly SourcePassage[]): Map<SourcePassage, number> {
  const lone: { passage: SourcePassage; weight: number; cap: number; isAcknowledged: boolean }[] = [];
  for (const [index, passage] of passages.entries()) {
    if (passage.role !== 'user' || passage.text.length > longestMessage) continue;
    const sentences = statementsIn(passage.text);
    const ratings = sentences.flatMap((sentence) => weighSentence(sentence) ?? []);
    const isKnownRule = ratings.some(({ weight }) => weight >= hardRuleWeight);
    if (sentences.length === 0 || isKnownRule) continue;
    const isNorm = ratings.some(({ cue, plain }) => cue === 'norm' && plain);
    const isTaste = ratings.some(({ cue }) => cue === 'preference' || cue === 'liking');
    const binds = !isTaste && sentences.some((sentence) => restricts(sentence) || hasFigure(sentence));
    const around = new Surroundings(passages, index);
    const weight = baseWeight + formPoints(sentences, isNorm) + placePoints(sentences, around);
    lone.push({
      passage,
      weight,
      cap: binds ? greatestWeight : hardRuleWeight - 1,
      isAcknowledged: around.isAcknowledged,
    });
  }
  const peersOf = peerCounter(lone.map(({ weight }) => weight));
  const userMessages = passages.filter(({ role }) => role === 'user').length;
  const isHabit = lone.length >= Math.max(habit.leastCount, habit.leastShare * userMessages);
  const weights = lone
    .filter(({ isAcknowledged }) => isAcknowledged || !isHabit)
    .map(
      ({ passage, weight, cap }) => [passage, Math.min(cap, weight + points.peer * peersOf(weight))] as const,
    );
  return new Map(weights.filter(([, weight]) => weight >= leastWeight));
}

/** Counts the other weights that come near a given one, or pass it. There are few distinct weights. */
function peerCounter(weights: readonly number[]): (weight: number) => number {
  const counts = new Map<number, number>();
  for (const weight of weights) counts.set(weight, (counts.get(weight) ?? 0) + 1);
  return (weight) =>
    [...counts].reduce((sum, [other, count]) => sum + (other >= weight - peerMargin ? count : 0), -1);
}

/** The sentences of a message, or none if it asks, chats, replies, or is too short to say anything. */
function statementsIn(message: string): Analysis[] {
  const found = [...sentencesOf(message.trim())];
  if (found.length > mostSentences || found.some(({ block, line }) => block !== 'prose' || line > 0))
    return [];
  const sentences = found.map(({ text }) => new Analysis(text));
  const isTalk = (sentence: Analysis): boolean =>
    sentence.isQuestion ||
    sentence.isCheer ||
    sentence.hasIdiom ||
    (['smallTalk', 'rolePlay', 'bareReply', 'retraction'] as const).some((mark) => sentence.hasMark(mark));
  if (sentences.some(isTalk)) return [];
  return sentences.some((sentence) => sentence.terms().length + Number(hasFigure(sentence)) >= 2)
    ? sentences
    : [];
}

/** A date, an amount or a count. A code such as `ZX42Q` is none. */
function hasFigure(sentence: Analysis): boolean {
  return (
    /(?<![a-z_\d])\d+(?![a-z]*\d)/.test(sentence.folded) ||
    sentence.hasMark('date') ||
    sentence.hasMark('money')
  );
}

function formPoints(sentences: readonly Analysis[], isNorm: boolean): number {
  const pointsIf = (name: keyof typeof points, test: (sentence: Analysis) => boolean): number =>
    sentences.some(test) ? points[name] : 0;
  return (
    (isNorm ? points.norm : pointsIf('restricts', restricts)) +
    pointsIf('figure', hasFigure) +
    pointsIf('story', (sentence) => sentence.isConversational && !sentence.hasMark('habit')) +
    pointsIf('task', (sentence) => sentence.hasMark('task')) +
    pointsIf('exclaims', (sentence) => sentence.exclaims)
  );
}

function placePoints(sentences: readonly Analysis[], around: Surroundings): number {
  const responds =
    sentences[0]!.hasMark('pointsBack') || around.echoes(sentences.flatMap((sentence) => sentence.terms()));
  return (
    Math.round(points.early * earlyShare(around.turn)) +
    (around.isInBurst ? points.inBurst : 0) +
    (around.followsQuestion ? points.followsQuestion : 0) +
    (responds ? points.responds : 0) +
    (around.isAcknowledged ? points.acknowledged : 0) +
    (around.hasLongReply || around.leadsToToolCall ? points.actedOn : 0)
  );
}
