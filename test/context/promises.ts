import { expect } from 'vitest';
import { problemsOf, promptTokensOf } from '../../libs/messages/src/testing/index.js';
import { fromRuns, isValid, revisionOfId } from '#conversation';
import { revisionsIn } from '../../libs/context/src/selection/selection.js';
import type { Built, Chat, Request } from './chat.js';

/** The promises of a prompt that this one breaks, judged by a validator and a tokenizer that the product does not use. */
export function brokenPromises(chat: Chat, prompt: Built): string[] {
  const { receipt, rendered } = prompt;
  const broken = problemsOf(receipt.format, { ...prompt, model: receipt.model });
  const counted = promptTokensOf(prompt);
  if (Math.max(counted, rendered.tokens) > receipt.budget) broken.push(`${counted} tokens, over the budget`);
  if (receipt.tokens !== rendered.tokens) broken.push('the receipt has another total');

  const accounted = new Map<number, string[]>();
  for (const { kind, firstTurn = 1, lastTurn = 0, summaryId, summaryRevision } of receipt.parts) {
    for (let turn = firstTurn; turn <= lastTurn; turn++)
      accounted.set(turn, [...(accounted.get(turn) ?? []), kind]);
    if (summaryId === undefined) continue;
    const summary = chat.state.summaries.get(revisionOfId(chat.state, 'summary', summaryId)!)!;
    const isCurrent = isValid(summary) && summary.current.summaryRevision === summaryRevision;
    if (!isCurrent) broken.push(`${summaryId} is invalid`);
  }
  for (let turn = 1; turn <= chat.state.head.latestTurn; turn++) {
    const kinds = accounted.get(turn) ?? [];
    const isContradicted = kinds.length > 1 && kinds.includes('omitted');
    const isSentTwice = kinds.filter((kind) => kind === 'turns').length > 1;
    if (kinds.length === 0 || isContradicted || isSentTwice) broken.push(`turn ${turn} is [${kinds.join()}]`);
  }
  const stubbed = fromRuns(prompt.selection.stubs?.flatMap(({ revisions }) => revisions) ?? []);
  const messages = [
    ...revisionsIn(prompt.selection.turns).filter((at) => !stubbed.includes(at)),
    ...revisionsIn(prompt.selection.recalled),
  ];
  if (new Set(messages).size < messages.length) broken.push('a message is sent twice');
  return broken;
}

export function validPrompt(chat: Chat, request: Request): Built {
  const prompt = chat.prompt(request);
  expect(brokenPromises(chat, prompt)).toEqual([]);
  return prompt;
}

export function kindsOf({ receipt }: Built): string[] {
  return receipt.adjustments.map(({ kind }) => kind);
}

/** The receipt in short, such as `summary 1-16, turns 17-20`. */
export function outline({ receipt }: Built): string {
  return receipt.parts
    .map(({ kind, firstTurn, lastTurn }) => (firstTurn ? `${kind} ${firstTurn}-${lastTurn}` : kind))
    .join(', ');
}

export function tokensIn({ receipt }: Built, kind: string): number {
  return receipt.parts.reduce((tokens, part) => tokens + (part.kind === kind ? part.tokens : 0), 0);
}
