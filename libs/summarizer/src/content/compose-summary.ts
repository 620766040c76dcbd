import {
  type Constraint,
  fieldsOf,
  fitLines,
  linesOf,
  renderLines,
  type SummaryContent,
  type SummaryLine,
  worthOf,
} from '#conversation';
import { countTokens } from '#messages';
import type { SourceSummary, SummaryTask } from '../ports/summarizer.js';
import { isRemark } from '../rules/find-constraints.js';
import { worths } from '../work-log/log-entry.js';
import { carryLines, gatherConstraints, lineTokens, requiredFacts } from './carry-lines.js';
import { forbiddenIn, maxTokensUnderSource } from './check-summary.js';

/** A summary holds more constraints and more of its work log than its text shows, for prompts with room for them. */
const rollUpConstraintFactor = 1.5;
const workLogFactor = 3;

/** From this worth a line of the work log is kept even where the text has no room: a file, an error or a plan. */
export const lastingWorkWorth = 45;

/** The share of its source that a summary's statements may take. */
const proseShare = 0.5;

/** Even a small source leaves room for a statement or two. */
const leastProseTokens = 48;

/** The text where the sources have nothing to quote, or are too small to summarize. */
const emptySummaryText = '…';
const maxRefits = 4;

/** Two sentences of one turn that start with this many characters in common are the same. */
const comparedLength = 32;

/** Builds content within the task's caps. Room goes to required quotes, then hard rules, then the lines of most worth. */
export function composeSummary(
  task: SummaryTask,
  found: readonly Constraint[],
  prose: readonly SummaryLine[],
): SummaryContent {
  const allowed = (text: string): boolean => forbiddenIn(task, text) === undefined;
  const constraints = keptConstraints(task, withoutStated(found, prose), allowed);
  const required = requiredFacts(task);
  const optional = prose.filter(({ quote }) => allowed(quote));
  const statements = fitStatements(
    task,
    optional.filter(({ topic }) => !topic),
  );
  const workLog = fitLines(
    optional.filter(({ topic }) => topic),
    workLogFactor * task.summaryTokens,
    lineTokens,
  );
  const lines = [...constraints, ...required, ...statements, ...workLog];
  const contentShowing = (shown: readonly SummaryLine[], text: string): SummaryContent => {
    const kept = new Set([...constraints, ...required, ...shown]);
    return { text, ...fieldsOf(lines.filter((line) => kept.has(line) || isLasting(line))) };
  };

  const capTokens = Math.min(task.summaryTokens, maxTokensUnderSource(task));
  let roomTokens = capTokens;
  // Lines are counted one by one, without their dates, so the fit is retried with less room.
  for (let refit = 0; refit < maxRefits; refit++) {
    const shown = carryLines(lines, roomTokens);
    // A prompt renders the stored lines, which are in another order than these.
    const text = renderLines(inStoredOrder(shown));
    const excessTokens = countTokens(text) - capTokens;
    if (excessTokens <= 0 && text !== '') return contentShowing(shown, text);
    if (excessTokens <= 0) break;
    roomTokens -= excessTokens * 2 ** refit;
  }
  return contentShowing([], emptySummaryText);
}

/** A command that succeeded tells little, but may settle a failure that another summary holds. */
function isLasting(line: SummaryLine): boolean {
  return line.topic !== undefined && worthOf(line) >= (line.settles ? worths.command : lastingWorkWorth);
}

/** A remark that a statement tells, with its context, need not be quoted too. */
function withoutStated(found: readonly Constraint[], prose: readonly SummaryLine[]): Constraint[] {
  const stated = new Map<number, string>();
  for (const { turn, role, quote } of prose)
    if (role === 'user') stated.set(turn, `${stated.get(turn) ?? ''} ${quote}`);
  return found.filter((constraint) => {
    // A statement may have lost the comment at its end.
    const start = constraint.quote.slice(0, comparedLength);
    return !isRemark(constraint) || !stated.get(constraint.turn)?.includes(start);
  });
}

function inStoredOrder(lines: readonly SummaryLine[]): SummaryLine[] {
  return linesOf(fieldsOf(lines));
}

/** The statements of most worth within `proseTokens`, and within a share of the source. */
function fitStatements(task: SummaryTask, statements: readonly SummaryLine[]): SummaryLine[] {
  const tokens = Math.min(task.proseTokens, Math.max(leastProseTokens, proseShare * task.sourceTokens));
  return fitLines(statements, tokens, ({ quote }) => countTokens(quote));
}

/** A leaf keeps all of its constraints, and a roll-up those that fit. */
function keptConstraints(
  task: SummaryTask,
  found: readonly Constraint[],
  allowed: (quote: string) => boolean,
): Constraint[] {
  if (task.inputs.length === 0) return gatherConstraints(task, found, allowed);
  const budgetTokens = task.summaryTokens * rollUpConstraintFactor;
  // Each input is fitted by itself first, so that several pasted rule books are not all compared with each other.
  const inputs = task.inputs.map((input): SourceSummary => {
    const constraints = carryLines(input.content.constraints, budgetTokens);
    return { ...input, content: { ...input.content, constraints } };
  });
  return carryLines(gatherConstraints({ ...task, inputs }, found, allowed), budgetTokens);
}
