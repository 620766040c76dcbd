import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { fitPrompt } from '../../libs/client/src/fallback/fit-prompt.js';
import { problemsOf, promptTokensOf } from '../../libs/messages/src/testing/index.js';
import { lacks } from '../support/needs.js';

const budget = 4000;

it.skipIf(lacks('../shared/data')).each(['tau-bench', 'coding-agent'])(
  'fits every tenth model call of %s into a valid prompt near the budget',
  (name) => {
    const lines = readFileSync(`../shared/data/${name}.jsonl`, 'utf8').trim().split('\n');
    const histories = lines.flatMap((line) => {
      const { messages }: { messages: any[] } = JSON.parse(line);
      return messages.flatMap(({ role }, index) => (role === 'assistant' ? [messages.slice(0, index)] : []));
    });
    const sizes = histories
      .filter((history, index) => index % 10 === 0 && history.at(-1).role !== 'assistant')
      .map((history) => {
        const { messages } = fitPrompt(
          history.slice(-200).map((message) => ({ message })),
          { budget, isHistory: false },
        );
        expect(problemsOf('openai', { messages })).toEqual([]);
        return promptTokensOf({ messages });
      });
    expect(Math.max(...sizes)).toSatisfy((most: number) => most > budget * 0.95 && most <= budget * 1.05);
  },
);
