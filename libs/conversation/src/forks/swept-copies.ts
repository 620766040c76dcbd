import type { Origin, Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { isValid, versionsOf } from '../state/summary-tree.js';
import { invalidatedByCommand } from '../summaries/invalidate.js';
import { originOf } from './lineage.js';

const reason = 'A sweep took out its original while this fork was being made.';

/**
 * A sweep cannot find a fork that is not yet recorded. So if one has changed the source since it was read, at
 * `readRevision`, the fork invalidates its own copies of what the source has lost.
 */
export function invalidateSweptCopies(
  fork: ConversationState,
  source: ConversationState,
  readRevision: number,
): Proposed[] {
  const { lastSweep } = source.head;
  if (!lastSweep || lastSweep.revision <= readRevision) return [];
  const nameOf = ({ tag, revision }: Origin): string => `${tag} ${revision}`;
  const swept = source.summaries
    .all()
    .flatMap(versionsOf)
    .filter(({ invalidation }) => invalidation?.cause === 'command' || invalidation?.cause === 'repair');
  const originals = new Set(swept.map(({ revision }) => nameOf(originOf(source, revision))));
  const summaryIds = fork.summaries
    .all()
    .filter((copy) => isValid(copy) && originals.has(nameOf(originOf(fork, copy.current.revision))))
    .map(({ summaryId }) => summaryId);
  if (summaryIds.length === 0) return [];
  return [invalidatedByCommand(summaryIds, reason, lastSweep.sweepId)];
}
