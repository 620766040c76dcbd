import { firstAuthorOf, type Summary } from '#conversation';
import type { CutRange, UsableSummaries, UsableSummary } from '../caches/known-covers.js';
import type { PromptSource } from '../request.js';
import { usableVersion } from './finer-cover.js';

/** Walks down from the roots of the tree, as far as a cut in the range could need finer summaries. */
export function usableSummaries({ summaries, transcript }: PromptSource, range: CutRange): UsableSummaries {
  const { firstCut, lastCut, asOfRevision } = range;
  const list: UsableSummary[] = [];
  let lastClientTurn = 0;
  let [firstRecentEnd, lastEnd] = [Infinity, 0];
  const reached = new Set<Summary>(summaries.roots());
  for (const summary of reached) {
    const { firstTurn, lastTurn } = summary;
    const usable = usableVersion(summary, asOfRevision);
    const isRecent = lastTurn >= firstCut;
    const isByClient = firstAuthorOf(summary) === 'client';
    if (isRecent) firstRecentEnd = Math.min(firstRecentEnd, lastTurn);
    lastEnd = Math.max(lastEnd, lastTurn);
    if (usable) {
      const ownRun = isRecent && summaries.ownTurns(summary).find((run) => transcript.hasReadable(...run));
      const afterTurn = ownRun ? ownRun[0] : Math.min(lastTurn, Math.max(firstTurn, lastCut - 1));
      list.push({
        firstTurn,
        lastTurn,
        summary,
        revision: usable.revision,
        version: usable.version,
        afterTurn,
      });
      if (isRecent && afterTurn < lastCut && isByClient) lastClientTurn = Math.max(lastClientTurn, lastTurn);
    }
    // Only a client's summary can have an input that lies outside its range.
    if (usable && !isRecent && !isByClient) continue;
    for (const input of summaries.inputsOf(summary)) {
      if (input.span) continue;
      const isOutside = input.firstTurn < firstTurn || input.lastTurn > lastTurn;
      if (!usable || isRecent || isOutside) reached.add(input);
    }
  }
  list.sort((a, b) => a.firstTurn - b.firstTurn || b.lastTurn - a.lastTurn || b.revision - a.revision);

  // `firstCut` only decides which summaries are recent, and `lastCut` matters only to one that reaches it.
  const holdsFor = (other: CutRange): boolean =>
    other.asOfRevision === asOfRevision &&
    other.firstCut >= firstCut &&
    other.firstCut <= firstRecentEnd &&
    Math.min(other.lastCut, lastCut) > lastEnd;
  return { list, lastClientTurn, holdsFor, covers: new Map() };
}
