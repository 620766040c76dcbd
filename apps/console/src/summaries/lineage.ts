import type { Summary } from '../api/types.js';
import { historyRange } from '../ui/format.js';

export function kindOf({ level, firstMessageId }: Summary): string {
  if (level > 0) return 'Roll-up';
  return firstMessageId === undefined ? 'Leaf' : 'Span';
}

export function titleOf(summary: Summary): string {
  return `${kindOf(summary)} of ${historyRange(summary)}`;
}

/** All that was built on a summary, nearest first. The API lists each summary after its inputs. */
export function dependentsOf(summaries: readonly Summary[], summaryId: string): Summary[] {
  const reached = new Set([summaryId]);
  return summaries.filter(
    (summary) =>
      summary.inputs.some((input) => reached.has(input.summaryId)) && reached.add(summary.summaryId),
  );
}

export function inputsOf(summaries: readonly Summary[], { inputs }: Summary): Summary[] {
  const ids = new Set(inputs.map(({ summaryId }) => summaryId));
  return summaries.filter(({ summaryId }) => ids.has(summaryId));
}
