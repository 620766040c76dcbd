import { firstAuthorOf, isRepaired, isValid, type Summary, versionsOf } from '#conversation';
import type { UsableVersion } from '../caches/known-covers.js';
import type { PromptSource } from '../request.js';
import { sum } from '../sum.js';

/** How much more text than a summary's share of the room is on offer, so that fitting has lines to choose from. */
const oldestSurplus = 1.25;
const newestSurplus = 2.5;

/** A summary with a smaller share of the room is not worth its heading. */
const leastShareTokens = 150;

/** Inputs replace a roll-up only where they hold this many times its text. */
const leastGain = 1.15;

/** The revision that was current before `asOfRevision`, if both that and the summary are valid. */
export function usableVersion(summary: Summary, asOfRevision: number): UsableVersion | undefined {
  const version = versionsOf(summary).findLast(({ revision }) => revision < asOfRevision);
  return version && !version.invalidation && isValid(summary) && !summary.isAhead
    ? { summary, revision: version.revision, version }
    : undefined;
}

/** The stored tokens of a summary's turns. Where those have expired, its own. */
export function sourceTokensOf({ transcript }: PromptSource, { summary, version }: UsableVersion): number {
  return Math.max(version.tokens, transcript.tokensIn(summary.firstTurn, summary.lastTurn));
}

/** The inputs that can stand for a roll-up. What an operator wrote or repaired in it may be in none of them. */
function replacementsOf(
  source: PromptSource,
  { summary, version }: UsableVersion,
  asOfRevision: number,
): UsableVersion[] {
  const { summaries } = source;
  if (version.author !== 'summarizer' || summary.level === 0 || summaries.ownTurns(summary).length > 0)
    return [];
  const inputs = summaries.inputsOf(summary).filter(({ sourceless }) => !sourceless);
  const usable = inputs.flatMap((input) => usableVersion(input, asOfRevision) ?? []);
  const isOwnTree = usable.every((input) => firstAuthorOf(input.summary) !== 'client');
  return usable.length === inputs.length && isOwnTree && !isRepaired(source, summary.summaryId) ? usable : [];
}

/**
 * The finest cover that `roomTokens` of stored tokens can use. Each summary has a share of the room by how much it
 * covers, and gives way to its inputs while that share is more than it holds. The recent ones give way sooner.
 */
export function finerCover(
  source: PromptSource,
  cover: readonly UsableVersion[],
  { roomTokens, asOfRevision }: { roomTokens: number; asOfRevision: number },
): UsableVersion[] {
  const sizeOf = (usable: UsableVersion): number => {
    const { span } = usable.summary;
    return span ? span.lastMessage - span.firstMessage + 1 : sourceTokensOf(source, usable);
  };
  const total = sum(cover, sizeOf);
  const finer: UsableVersion[] = [];
  let covered = 0;
  const add = (usable: UsableVersion): void => {
    const size = sizeOf(usable);
    const shareTokens = (roomTokens * size) / total;
    const surplus = oldestSurplus + ((newestSurplus - oldestSurplus) * (covered + size / 2)) / total;
    const wantsMore =
      shareTokens * surplus > usable.version.tokens &&
      shareTokens >= leastShareTokens * usable.summary.inputIds.length;
    const inputs = wantsMore ? replacementsOf(source, usable, asOfRevision) : [];
    if (sum(inputs, ({ version }) => version.tokens) > leastGain * usable.version.tokens)
      return inputs.forEach(add);
    finer.push(usable);
    covered += size;
  };
  cover.forEach(add);
  return finer;
}

/** The summaries that end by an offset in the cumulative token count, and the others. A roll-up across it is split. */
export function splitCover(
  source: PromptSource,
  cover: readonly UsableVersion[],
  { offset, asOfRevision }: { offset: number; asOfRevision: number },
): { older: UsableVersion[]; newer: UsableVersion[] } {
  const endsBy = (turn: number): boolean => source.transcript.tokensThrough(turn) <= offset;
  const split = (usable: UsableVersion): UsableVersion[] => {
    const { firstTurn, lastTurn } = usable.summary;
    const inputs = endsBy(firstTurn) && !endsBy(lastTurn) ? replacementsOf(source, usable, asOfRevision) : [];
    return inputs.length > 0 ? inputs.flatMap(split) : [usable];
  };
  const parts = cover.flatMap(split);
  const older = parts.filter(({ summary }) => endsBy(summary.lastTurn));
  return { older, newer: parts.slice(older.length) };
}

/** The coarsest summaries of a turn's parts that cover its messages before `messageId`, oldest first. */
export function spansBefore({ summaries }: PromptSource, turn: number, messageId: number): UsableVersion[] {
  const coverOf = (summary: Summary): UsableVersion[] => {
    if (summary.span!.firstMessage >= messageId) return [];
    const usable = usableVersion(summary, Infinity);
    const inputs = summaries.inputsOf(summary);
    const reachesPast = summary.span!.lastMessage >= messageId && inputs.length > 0;
    return usable && !reachesPast ? [usable] : inputs.flatMap(coverOf);
  };
  return summaries.spansIn(turn).flatMap(coverOf);
}
