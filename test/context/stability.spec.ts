import { describe, expect, it } from 'vitest';
import { strategies, type Strategy } from '#contracts';
import { countTokens } from '#messages';
import { Chat } from './chat.js';
import { airlineTurns, chatOf, friendsTurns, hasSharedData, plainTurn, plainTurns } from './chatter.js';

/** Asks for a prompt after each user message. Only prompts after the history has outgrown the budget count. */
async function replay(turns: readonly unknown[][], budget: number) {
  const chat = new Chat();
  const runs = (['trim', 'hybrid'] as Strategy[]).map((strategy) => {
    return { strategy, before: [] as readonly string[], repeated: 0, sent: 0, used: 0, moves: 0, prompts: 0 };
  });
  for (const turn of turns) {
    chat.append(turn.slice(0, 1));
    for (const run of runs) {
      const { messages, tokens } = chat.prompt({ budget, strategy: run.strategy }).rendered;
      const same = messages.findIndex((json, index) => json !== run.before[index]);
      if (chat.state.transcript.tokensThrough(Infinity) > budget) {
        run.repeated += countTokens(messages.slice(0, same).join());
        run.sent += countTokens(messages.join());
        run.used += tokens / budget;
        run.moves += Number(same < run.before.length);
        run.prompts++;
      }
      run.before = messages;
    }
    await chat.append(turn.slice(1)).compact();
  }
  return runs;
}

async function expectCacheable(turns: readonly unknown[][], budget: number) {
  for (const { strategy, repeated, sent, used, prompts } of await replay(turns, budget)) {
    expect(repeated / sent, strategy).toBeGreaterThanOrEqual(0.9);
    expect(used / prompts, strategy).toBeGreaterThan(0.5);
  }
}

describe('over a long chat, nine tenths of the tokens repeat the previous prefix and half of the budget is used', () => {
  it.each([
    [2000, 30],
    [2000, 60],
    [4000, 120],
    [8000, 250],
    [16_000, 400],
  ])('at a budget of %i, with turns of %i tokens', (budget, tokens) =>
    expectCacheable(plainTurns(Math.ceil((4 * budget) / tokens), tokens), budget),
  );

  it.skipIf(!hasSharedData)('among friends', () => expectCacheable(friendsTurns().slice(0, 300), 4000));
  it.skipIf(!hasSharedData)('with an airline agent', () =>
    expectCacheable(airlineTurns().slice(0, 200), 16_000),
  );
});

describe('the cut', () => {
  it('moves at most three times while a history just over budget gains 50 short turns', async () => {
    for (const { moves, prompts } of await replay(plainTurns(112, 30), 2000)) {
      expect(prompts).toBeGreaterThanOrEqual(48);
      expect(moves).toBeLessThanOrEqual(3);
    }
  });

  it.each(['trim', 'hybrid'] as const)(
    'of %s does not depend on the prompts asked for before',
    async (strategy) => {
      const [asked, fresh] = [new Chat(), new Chat()];
      for (const turn of plainTurns(120)) {
        for (const chat of [asked, fresh]) await chat.append(turn).compact();
        asked.prompt({ budget: 2000, strategy });
      }
      expect(asked.prompt({ budget: 2000, strategy }).rendered).toEqual(
        fresh.prompt({ budget: 2000, strategy }).rendered,
      );
    },
  );
});

it('a plan fetches and tries no more at turn 20,000 than at turn 300', async () => {
  const chat = await chatOf(plainTurns(300), new Chat({ leafTurns: 64, leafTokens: 4000 }));
  const early = strategies.map((strategy) => chat.plan({ budget: 8000, strategy }));
  const mostRevisions = Math.max(...early.map(({ revisions }) => revisions.length));
  for (let seed = 300; seed < 20_000; seed++) chat.append(plainTurn(seed % 50));
  let through = chat.state.summaries.covered.at(-1)![1];
  for (let roots = chat.state.summaries.roots(); through < 19_900; through += 100) {
    roots = [chat.publish(1, through + 100, 'So far, rivers and markets.', roots)];
  }
  for (const [index, strategy] of strategies.entries()) {
    const late = chat.plan({ budget: 8000, strategy });
    expect(late.revisions.length).toBeLessThan(1.5 * mostRevisions);
    expect(late.layouts.length).toBeLessThan(2 * early[index]!.layouts.length);
  }
});

it('a repeated prompt is the same, and fetches less of the text that it leaves out', async () => {
  const chat = await chatOf(plainTurns(400));
  const sizes = [1500, 2000, 3000, 4000, 6000].map((budget) => {
    const [first, second] = [chat.prompt({ budget }), chat.prompt({ budget })];
    expect(second.selection).toEqual(first.selection);
    return second.plan.revisions.length / first.plan.revisions.length;
  });
  expect(Math.max(...sizes)).toBeLessThanOrEqual(1);
  expect(Math.min(...sizes)).toBeLessThan(1);
});
