import { type Constraint, renderSummaryText, type SummaryContent } from '#conversation';
import { countTokens } from '#messages';
import type { SourceSummary, SummaryTask } from '../ports/summarizer.js';
import { preferenceWeight } from '../rules/weigh-sentence.js';
import type { Steps } from '../text/steps.js';
import { carryConstraints, gatherConstraints, totalTokens } from './carry-constraints.js';
import { forbiddenIn, maxTokensUnderSource } from './check-summary.js';

export const proseFields = ['facts', 'decisions', 'openQuestions'] as const;
export type ProseField = (typeof proseFields)[number];

export interface ProseItem {
  readonly field: ProseField;
  readonly text: string;
  /** Where it stands among the items of its field. */
  readonly position: number;
}

/** A roll-up holds more constraints than its text shows, for prompts with room for them. */
const rollUpConstraintFactor = 1.5;
const bulletTokens = 2;
const headingTokens = 4;
/** The text where the sources have nothing to quote, or are too small to summarize. */
const emptySummaryText = '…';
const maxRefits = 4;

/**
 * Builds content within the task's caps from the constraints found in its turns and from prose, given best first.
 * Room goes to required quotes, then rules and preferences, then prose, then lighter constraints.
 */
export function* composingSummary(
  task: SummaryTask,
  found: readonly Constraint[],
  prose: readonly ProseItem[],
): Steps<SummaryContent> {
  const allowed = (text: string): boolean => forbiddenIn(task, text) === undefined;
  const constraints = yield* keepingConstraints(task, found, allowed);
  const requiredFacts = [
    ...new Set(task.mustInclude.filter(({ role }) => role === 'tool').map(({ quote }) => quote)),
  ];
  const optional = prose.filter(({ text }) => allowed(text) && !requiredFacts.includes(text));

  const capTokens = Math.min(task.summaryTokens, maxTokensUnderSource(task));
  let roomTokens =
    capTokens - countTokens(renderSummaryText({ ...fieldsOf([], requiredFacts), constraints: [] }));
  // Lines are counted one by one, and may have more tokens once joined, so the fit is retried with less room.
  for (let refit = 0; refit < maxRefits; refit++) {
    yield;
    const firmTokens = totalTokens(task, constraints.filter(outranksProse));
    const items = fitProse(optional, task.proseTokens, roomTokens - firmTokens);
    const fields = fieldsOf(items.kept, requiredFacts);
    const text = renderSummaryText({
      ...fields,
      constraints: carryConstraints(task, constraints, roomTokens - items.tokens),
    });
    const excessTokens = countTokens(text) - capTokens;
    if (excessTokens <= 0 && text !== '') return { text, ...fields, constraints };
    if (excessTokens <= 0) break;
    roomTokens -= excessTokens * 2 ** refit;
  }
  // Too small for a single line. A bare sentence may still fit.
  const bare = [...constraints.map(({ quote }) => quote), ...optional.map(({ text }) => text)]
    .slice(0, 8)
    .find((text) => countTokens(text) <= capTokens);
  return { text: bare ?? emptySummaryText, ...fieldsOf([], requiredFacts), constraints };
}

/** A leaf keeps all of its constraints, and a roll-up those that fit. */
function* keepingConstraints(
  task: SummaryTask,
  found: readonly Constraint[],
  allowed: (quote: string) => boolean,
): Steps<Constraint[]> {
  if (task.inputs.length === 0) return gatherConstraints(task, found, allowed);
  const budgetTokens = task.summaryTokens * rollUpConstraintFactor;
  // Each input is fitted by itself first, so that no single step compares several pasted rule books.
  const inputs: SourceSummary[] = [];
  for (const input of task.inputs) {
    const constraints = carryConstraints(task, input.content.constraints, budgetTokens);
    inputs.push({ ...input, content: { ...input.content, constraints } });
    yield;
  }
  return carryConstraints(task, gatherConstraints({ ...task, inputs }, found, allowed), budgetTokens);
}

function outranksProse({ weight, required, subject }: Constraint): boolean {
  return weight >= preferenceWeight || required === true || subject?.amends === true;
}

export function fitProse(
  items: readonly ProseItem[],
  proseTokens: number,
  roomTokens: number,
): { kept: ProseItem[]; tokens: number } {
  const kept: ProseItem[] = [];
  let ownTokens = 0;
  let tokens = 0;
  for (const item of items) {
    const itemTokens = countTokens(item.text);
    const heading = kept.some(({ field }) => field === item.field) ? 0 : headingTokens;
    const lineTokens = itemTokens + bulletTokens + heading;
    if (ownTokens + itemTokens > proseTokens || tokens + lineTokens > roomTokens) continue;
    kept.push(item);
    ownTokens += itemTokens;
    tokens += lineTokens;
  }
  return { kept, tokens };
}

function fieldsOf(
  items: readonly ProseItem[],
  requiredFacts: readonly string[],
): Record<ProseField, string[]> {
  const inOrder = items.toSorted((a, b) => a.position - b.position);
  const textsOf = (field: ProseField): string[] =>
    inOrder.filter((item) => item.field === field).map(({ text }) => text);
  return {
    facts: [...requiredFacts, ...textsOf('facts')],
    decisions: textsOf('decisions'),
    openQuestions: textsOf('openQuestions'),
  };
}
