import { countTokens, isObject } from '#messages';
import { brief } from './line-text.js';
import { worths, type LogEntry } from './log-entry.js';
import { failureOf, type Outcome } from './outcome.js';
import { textArgument, type ToolCall } from './tool-call.js';

interface PlanItem {
  readonly text: string;
  readonly state: 'done' | 'doing' | 'to do' | 'dropped';
}

const planTokens = 135;
const itemTokens = { least: 10, most: 40 };
const mostItems = 200;
const planKeys = ['todos', 'todoList', 'todo_list', 'plan', 'steps', 'tasks', 'items'];
const textKeys = ['content', 'step', 'title', 'task', 'text', 'description', 'subject', 'name'];

function stateOf(status: string): PlanItem['state'] {
  if (/^(?:completed?|done|finished|x)$/i.test(status)) return 'done';
  if (/^(?:cancell?ed|skipped)$/i.test(status)) return 'dropped';
  return /^(?:in.?progress|active|doing|-)$/i.test(status) ? 'doing' : 'to do';
}

function itemOf(value: unknown): PlanItem | [] {
  if (typeof value === 'string') return { text: value, state: 'to do' };
  if (!isObject(value)) return [];
  const text = textArgument(value, textKeys);
  const isDone = value.done === true || value.completed === true;
  return text === undefined
    ? []
    : { text, state: isDone ? 'done' : stateOf(textArgument(value, ['status', 'state']) ?? '') };
}

function checklistOf(text: string): PlanItem[] {
  const boxes = text.slice(0, 20_000).matchAll(/^[ \t*-]{0,10}\[([ xX-])\] (.+)/gm);
  return Array.from(boxes, ([, mark, own]) => ({ text: own!, state: stateOf(mark!) }));
}

function listed(items: readonly PlanItem[], tokensEach: number): string {
  return items.map(({ text, state }) => `[${state}] ${brief(text, tokensEach)}`).join('; ');
}

/** Every item if they fit. Otherwise the finished ones are only counted, because what is left matters more. */
function itemsText(items: readonly PlanItem[]): string {
  const all = listed(items, itemTokens.most);
  if (countTokens(all) <= planTokens) return all || 'empty';
  const open = items.filter(({ state }) => state === 'doing' || state === 'to do');
  const doneCount = items.filter(({ state }) => state === 'done').length;
  const tokensEach = Math.min(itemTokens.most, Math.max(itemTokens.least, planTokens / open.length - 6));
  const tally = `${doneCount} of ${items.length} steps done`;
  return brief(open.length === 0 ? tally : `${tally}; ${listed(open, Math.floor(tokensEach))}`, planTokens);
}

function planText({ input, words }: ToolCall): string | undefined {
  const isPlanTool = words.some((word) => /^(?:plan|planning|todos?|todowrite|tasks?)$/.test(word));
  const key = planKeys.find((own) => input[own] !== undefined);
  if (key === undefined || !(isPlanTool || key.startsWith('todo'))) return undefined;
  const value = input[key];
  if (Array.isArray(value)) {
    const items = value.slice(0, mostItems).flatMap(itemOf);
    return items.length > 0 || value.length === 0 ? itemsText(items) : undefined;
  }
  if (typeof value !== 'string') return undefined;
  const items = checklistOf(value).slice(0, mostItems);
  if (items.length > 0) return itemsText(items);
  // A few words are the name of a plan that a customer is on.
  return value.length > 60 || value.includes('\n') ? brief(value, planTokens) : undefined;
}

/** The entry of a tool that sets the agent's plan or to-do list, or undefined for any other tool. */
export function planEntries(call: ToolCall, outcome: Outcome | undefined): LogEntry[] | undefined {
  const text = planText(call);
  if (text === undefined) return undefined;
  const entry = { worth: worths.plan, source: 'call' } as const;
  // A plan that was refused, or a change to some of its items, must not replace the plan in force.
  if (outcome && failureOf(outcome) !== undefined)
    return [
      {
        ...entry,
        topic: 'plan update',
        text: `plan, refused: ${text}`,
        worth: worths.attempt,
        failedAt: 'plan',
      },
    ];
  if (call.input.merge === true)
    return [{ ...entry, topic: 'plan update', text: `plan, updated: ${text}`, failedAt: 'plan' }];
  return [{ ...entry, topic: 'plan', text: `plan: ${text}`, settles: 'plan' }];
}
