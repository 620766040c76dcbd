// Steps for specs about span summaries.
import { defaultSettings, type Settings } from '#contracts';
import type { ConversationState } from '../state/state.js';
import type { SummaryTarget } from '../state/summary-tree.js';
import { sourcesOf } from '../summaries/sources.js';
import { nextSummary } from '../work/next-summary.js';
import { describeJob, publishJob } from '../work/summary-job.js';
import { append, call, result, summaryOf, user } from './commands.js';
import type { Step } from './given.js';

/** Two of the exchanges below fill a span, and two span summaries roll up. */
export const settings: Settings = { ...defaultSettings, leafTokens: 100, rollUpInputs: 2 };

export function output(text: string): string {
  return `${text}${' word'.repeat(100)}`;
}

/** Calls `c1`, `c2` and so on, each with its result. */
export function exchanges(first: number, last = first): object[] {
  const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return numbers.flatMap((n) => [call(`c${n}`), result(`c${n}`, output(`Result ${n}.`))]);
}

/** As the first step, its request is message 1, and exchange n is the messages 2n and 2n + 1. */
export function longTurn(exchangeCount: number): Step {
  return append(user('Fix the build.'), ...exchanges(1, exchangeCount));
}

export function make(target: SummaryTarget, content = summaryOf('A summary.')): Step {
  return ({ state }) =>
    publishJob(state, describeJob(state, target), { content, author: 'summarizer', summarizerVersion: 'v1' });
}

/** Makes every summary that is due, as a worker would. */
export function work(own: Settings = settings): Step {
  return (past) => {
    for (let next = nextSummary(past.state, own); next; next = nextSummary(past.state, own))
      past.run(make(next.target));
    return [];
  };
}

/** "2-5" for a span by its messages, and "turns 1-2" for whole turns. */
export function nameOf({ span, firstTurn, lastTurn }: SummaryTarget): string {
  return span ? `${span.firstMessage}-${span.lastMessage}` : `turns ${firstTurn}-${lastTurn}`;
}

export function summaryNamed(state: ConversationState, name: string) {
  return state.summaries.all().findLast((summary) => nameOf(summary) === name)!;
}

export function messagesReadBy(state: ConversationState, target: SummaryTarget): number[] {
  return sourcesOf(state, target).turns.flatMap(({ messages }) => messages.map(({ messageId }) => messageId));
}
