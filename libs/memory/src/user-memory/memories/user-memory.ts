import { addTo } from '#conversation';
import type { Linkable } from '#summarizer';
import { byMention, type Mention } from '../sources/mentions.js';

/** One thing that is remembered of a user, however often it was said. */
export interface UserMemory extends Linkable {
  /** Oldest first. */
  readonly mentions: readonly Mention[];
  readonly latest: Mention;
  readonly worth: number;
  /** When a caller last asserted or marked it. */
  readonly decidedAt?: number;
}

export function bySaid(a: UserMemory, b: UserMemory): number {
  return byMention(a.latest, b.latest);
}

/** Oldest first. */
export function memoriesOf(mentions: readonly Mention[]): UserMemory[] {
  const byText = new Map<string, Mention[]>();
  for (const mention of mentions.toSorted(byMention)) addTo(byText, mention.key, mention);
  return Array.from(byText.values(), (same): UserMemory => {
    const latest = same.at(-1)!;
    const decidedAt = same.reduce<number | undefined>(
      (last, { decision }) => (decision ? Math.max(last ?? 0, decision.recordedAt) : last),
      undefined,
    );
    const worth = same.reduce((most, mention) => Math.max(most, mention.worth), 0);
    const noted = same.findLast(({ note }) => note)?.note;
    return {
      mentions: same,
      latest,
      worth,
      decidedAt,
      subject: latest.subject,
      speaker: latest.speaker,
      noted,
    };
  }).sort(bySaid);
}
