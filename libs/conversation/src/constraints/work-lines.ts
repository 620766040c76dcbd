// What a later line of a work log does to earlier ones, whichever summaries hold them.
import { type SummaryLine, worthOf } from './summary-lines.js';

/** From this worth a line of a work log is kept like a hard rule: a change, or a plan. */
export const changeWorth = 68;

/** The latest plan and the newest open failure say where the work stands, so they outlast every change. */
export const currentWorkWorth = 69;

/** What a failure is worth when it is logged, and what it loses in each roll-up that has later work. */
export const failureWorth = 62;
const fadeWorth = 8;

/** After this many changes and successful commands, a failure would mislead even where there is room for it. */
const successesToOutdate = 30;

/** A call that failed or was never answered. A plan's update also waits to be settled, but is in force until then. */
function isOpenFailure(line: SummaryLine): boolean {
  return line.settledBy !== undefined && worthOf(line) < changeWorth;
}

/** Another command may have fixed a failure, which no log can see. So an old one gives way to reads and statements. */
export function aged(line: SummaryLine): SummaryLine {
  return isOpenFailure(line) ? { ...line, worth: Math.max(1, worthOf(line) - fadeWorth) } : line;
}

/** The last open failure of lines in order, of those that have aged at most once. */
export function newestFailureOf(lines: readonly SummaryLine[]): SummaryLine | undefined {
  return lines.findLast((line) => isOpenFailure(line) && worthOf(line) >= failureWorth - fadeWorth);
}

/** Lines in order, less those that later ones settle: a failure, a replaced plan, a read of a file that then changed. */
export function withoutSettled(lines: readonly SummaryLine[]): SummaryLine[] {
  const settled = new Set<string>();
  const kept: SummaryLine[] = [];
  let successes = 0;
  for (const line of lines.toReversed()) {
    const goal = line.settledBy ?? line.topic;
    const isOutdated = successes >= successesToOutdate && isOpenFailure(line);
    if (goal === undefined || !(settled.has(goal) || isOutdated)) kept.push(line);
    if (line.settles === undefined) continue;
    settled.add(line.settles);
    successes++;
  }
  return kept.reverse();
}
