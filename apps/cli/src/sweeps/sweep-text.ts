import type { Item } from '#client';
import { fields, table } from '../terminal/table.js';
import { count } from '../terminal/text.js';

export type Sweep = Item<'listSweeps'>;

export function filterOf({ summarizerVersion, text, hasText, since, until }: Sweep): string {
  return [
    summarizerVersion !== undefined && `version ${summarizerVersion}`,
    hasText && (text === undefined ? 'a text' : `text "${text}"`),
    since && `since ${since}`,
    until && `until ${until}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function sweepText(sweep: Sweep): string {
  const { status, examined, candidates, conversations, summaries, dependents, failed, incomplete } = sweep;
  const isUnfinished = status === 'running' || status === 'cancelled';
  return fields({
    Sweep: sweep.sweepId,
    Action: sweep.action,
    Filter: filterOf(sweep),
    Status:
      isUnfinished && candidates
        ? `${status}, at ${examined} of ${count(candidates, 'conversation')}`
        : status,
    Found: `${count(summaries, 'summary', 'summaries')} in ${count(conversations, 'conversation')}, and ${count(dependents, 'dependent')}`,
    Reached: count(sweep.affectedPrompts, 'recorded prompt'),
    Failed: failed > 0 ? count(failed, 'conversation') : undefined,
    Incomplete: incomplete > 0 ? `${count(incomplete, 'conversation')}, for lack of source turns` : undefined,
  });
}

export function findingsTable(findings: readonly Item<'listFindings'>[]): string {
  return table(
    findings,
    {
      conversation: ({ conversationId, stream, problem }) =>
        conversationId ?? `(${problem === 'damaged' ? 'stream' : 'deleted, stream'} ${stream})`,
      summaries: ({ summaries }) => summaries.length,
      dependents: ({ dependents }) => dependents.length,
      prompts: ({ affectedPrompts }) => affectedPrompts,
      ...(findings.some(({ repairId }) => repairId) && { repair: ({ repairId }) => repairId }),
      ...(findings.some(({ problem }) => problem) && { problem: ({ problem }) => problem }),
    },
    'No findings.',
  );
}
