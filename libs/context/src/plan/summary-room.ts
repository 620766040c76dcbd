import type { SharedRoom, UsableVersion } from '../caches/known-covers.js';
import type { PromptSource } from '../request.js';
import { sum } from '../sum.js';
import { finerCover, sourceTokensOf, splitCover } from './finer-cover.js';

/** The turns keep a quarter of the room, and in a small one enough for a leaf's turns and the latest. */
const leastTurnShare = 0.25;
export const leafRoomTokens = 1000;

/** A line tells more than a turn of its size, so summaries get most of a small room. Of a large one they get less. */
const firstTokens = 3700;
const furtherShare = 0.28;

/** The part of the summaries' room that is for the newer ones, and how much of its source each of those may keep. */
const newerShare = 0.28;
const newerDetail = 0.22;

/** Older summaries may keep this much of their source. With more, moving the cut would free too little. */
const olderDetail = 1 / 3;
const leastOlderTokens = 400;

/** The most that summaries get of the room for history. */
export function summaryRoomOf(historyTokens: number): number {
  const turnTokens = Math.max(leastTurnShare * historyTokens, Math.min(leafRoomTokens, historyTokens / 2));
  return Math.floor(Math.min(historyTokens - turnTokens, firstTokens + furtherShare * historyTokens));
}

/**
 * Divides the summaries' room so that most moves of the cut only add a summary at the end, and the provider's cache
 * holds for those before. The older summaries compete for one part, and each newer one has a room of its own. At
 * each multiple of a period in the cumulative token count, the newer ones join the older.
 */
export function shareRoom(
  source: PromptSource,
  cover: readonly UsableVersion[],
  { roomTokens, margin, asOfRevision }: { roomTokens: number; margin: number; asOfRevision: number },
): SharedRoom {
  const finer = (part: readonly UsableVersion[], tokens: number): UsableVersion[] =>
    finerCover(source, part, { roomTokens: tokens / margin, asOfRevision });
  const tokensOf = (part: readonly UsableVersion[]): number =>
    sum(part, (own) => sourceTokensOf(source, own));
  const period = Math.max(1, Math.floor((newerShare * roomTokens) / newerDetail / margin));
  const end = source.transcript.tokensThrough(cover.at(-1)?.summary.lastTurn ?? 0);
  const { older, newer } = splitCover(source, cover, { offset: end - (end % period), asOfRevision });

  const isFreeText = ({ version }: UsableVersion): boolean => version.author !== 'summarizer';
  if (cover.some(isFreeText) || tokensOf(newer) > 1.5 * period || margin * period < leafRoomTokens) {
    const summaryTokens = Math.floor((1 - newerShare / 2) * roomTokens);
    return { summaries: finer(cover, summaryTokens), summaryTokens };
  }
  const mostOlderTokens = Math.max(leastOlderTokens, olderDetail * margin * tokensOf(older));
  const olderTokens =
    older.length === 0 ? 0 : Math.floor(Math.min((1 - newerShare) * roomTokens, mostOlderTokens));
  const groups = newer.map((own) => {
    const tokens = Math.floor(newerDetail * margin * tokensOf([own]));
    return { summaries: finer([own], tokens), tokens };
  });
  return {
    summaries: [...finer(older, olderTokens), ...groups.flatMap(({ summaries }) => summaries)],
    summaryTokens: olderTokens + sum(groups, ({ tokens }) => tokens),
    newer: groups.map(({ summaries, tokens }) => ({ count: summaries.length, tokens })),
  };
}
