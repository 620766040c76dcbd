import type { ConversationState } from '../state/state.js';
import { type SummaryVersion, versionsOf } from '../state/summary-tree.js';

/** From `firstAt` to `lastAt`, both inclusive. */
interface Period {
  readonly firstAt: number;
  readonly lastAt: number;
}

/** When a revision's text was written. A fork's copy that lacks `writtenAt` may be of any time before the fork. */
export function writtenDuring({ publishedAt, writtenAt, copyOf }: SummaryVersion): Period {
  return { firstAt: writtenAt ?? (copyOf ? 0 : publishedAt), lastAt: writtenAt ?? publishedAt };
}

/** For each summarizer version that ever wrote here: when it did, and how many valid summaries are its. */
export function versionUses(
  state: ConversationState,
): (Period & { summarizerVersion: string; valid: number })[] {
  const uses = new Map<string, Period & { valid: number }>();
  for (const summary of state.summaries.all()) {
    for (const version of versionsOf(summary)) {
      const { firstAt, lastAt } = writtenDuring(version);
      const use = uses.get(version.summarizerVersion) ?? { firstAt, lastAt, valid: 0 };
      uses.set(version.summarizerVersion, {
        firstAt: Math.min(use.firstAt, firstAt),
        lastAt: Math.max(use.lastAt, lastAt),
        valid: use.valid + Number(version === summary.current && !version.invalidation),
      });
    }
  }
  return Array.from(uses, ([summarizerVersion, use]) => ({ summarizerVersion, ...use }));
}
