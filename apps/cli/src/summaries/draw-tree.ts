import type { Item } from '#client';
import { byStart } from '#contracts';
import { table } from '../terminal/table.js';
import { excerpt, historyRange } from '../terminal/text.js';

type Summary = Item<'listSummaries'>;

/** A client's rolling chain can be thousands deep, so the margin stops growing here. */
const maxMarginLength = 36;

interface Row {
  readonly summary: Summary;
  readonly branch: string;
  /** What its inputs' branches start with. */
  readonly margin: string;
}

/** Draws each summary above its inputs. An input that several summaries share is expanded only the first time. */
export function drawTree(summaries: readonly Summary[]): string {
  const byId = new Map(summaries.map((summary) => [summary.summaryId, summary]));
  const inputIds = new Set(summaries.flatMap(({ inputs }) => inputs.map((input) => input.summaryId)));
  const newestFirst = (a: Summary, b: Summary): number => byStart(b, a) || b.lastTurn - a.lastTurn;

  const roots = summaries.filter(({ summaryId }) => !inputIds.has(summaryId)).toSorted(newestFirst);
  const pending: Row[] = roots.map((summary) => ({ summary, branch: '', margin: '' }));
  const rows: (Row & { isRepeat: boolean })[] = [];
  const expanded = new Set<Summary>();
  for (let row = pending.pop(); row; row = pending.pop()) {
    const isRepeat = expanded.has(row.summary);
    rows.push({ ...row, isRepeat });
    if (isRepeat) continue;
    expanded.add(row.summary);
    const inputs = row.summary.inputs
      .flatMap((input) => byId.get(input.summaryId) ?? [])
      .toSorted(newestFirst);
    for (const [index, summary] of inputs.entries()) {
      const [branch, stem] = index === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      pending.push({
        summary,
        branch: row.margin + branch,
        margin: (row.margin + stem).slice(0, maxMarginLength),
      });
    }
  }

  return table(
    rows,
    {
      turns: ({ branch, summary }) => branch + historyRange(summary),
      summary: ({ summary }) => summary.summaryId,
      rev: ({ summary }) => summary.summaryRevision,
      status: ({ summary }) => statusOf(summary),
      tokens: ({ summary }) => summary.tokens,
      text: ({ summary, isRepeat }) => (isRepeat ? '(see above)' : excerpt(summary.text, 60)),
    },
    'No summaries.',
  );
}

export function statusOf({ status, cause, complete, erased }: Summary): string {
  const remarks = [cause, !complete && 'incomplete', erased && 'erased'].filter(Boolean);
  return remarks.length === 0 ? status : `${status} (${remarks.join(', ')})`;
}
