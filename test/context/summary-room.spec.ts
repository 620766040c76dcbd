import { describe, expect, it } from 'vitest';
import { Chat } from './chat.js';
import { chatOf, said } from './chatter.js';
import { brokenPromises, tokensIn } from './promises.js';

const syllable = (n: number) => `${'bdfgklmnprstvz'[n % 14]}${'aeiou'[Math.floor(n / 14) % 5]}`;
const name = (n: number) => `K${syllable(n)}${syllable(Math.floor(n / 70) + 3 * n)}`;

/** Each turn tells something new, and then chats. */
function newsTurn(n: number) {
  return [
    {
      role: 'user',
      content: `Hey! I visited ${name(n)} yesterday and bought ${n + 11} ${name(n + 900).toLowerCase()}s.`,
    },
    {
      role: 'assistant',
      content:
        'Wow, that sounds great! I am so glad for you, and I hope that it was a lot of fun. Thanks so much for telling me about it!',
    },
  ];
}
const newsTurns = (count: number) => Array.from({ length: count }, (_, n) => newsTurn(n));
const visitsIn = (text: string) => text.match(/(?:User:|…) I visited/g)?.length ?? 0;

describe('the summaries of a long chat', () => {
  const built = chatOf(newsTurns(1200));

  it('use the room that they are given, for facts and not for praise', async () => {
    const chat = await built;
    const prompts = [2000, 4000, 8000, 16_000].map((budget) => chat.prompt({ budget }));
    for (const [index, prompt] of prompts.entries()) {
      expect(brokenPromises(chat, prompt)).toEqual([]);
      expect(tokensIn(prompt, 'summary')).toBeGreaterThan(0.35 * prompt.receipt.budget);
      expect(visitsIn(prompt.text)).toBeGreaterThan(1.3 * visitsIn(prompts[index - 1]?.text ?? ''));
      expect(prompt.text).not.toMatch(/^Assistant: /m);
    }
  });

  it('are finer for recent turns than for old ones', async () => {
    const parts = (await built)
      .prompt({ budget: 8000 })
      .receipt.parts.filter(({ kind }) => kind === 'summary');
    const turnsOf = (index: number) => parts.at(index)!.lastTurn! - parts.at(index)!.firstTurn! + 1;
    expect(turnsOf(0)).toBeGreaterThan(turnsOf(-1));
    expect(turnsOf(0)).toBeLessThan(1024);
  });
});

it('most moves of the cut only add a summary, and leave those before it as they were', async () => {
  const chat = await chatOf(newsTurns(300));
  const moves = { adding: 0, refitting: 0 };
  let before = chat.prompt({ budget: 4000 });
  for (let n = 300; n < 620; n++) {
    const prompt = (await chat.append(newsTurn(n)).compact()).prompt({ budget: 4000 });
    const hasMoved = prompt.selection.turns![0]!.firstTurn !== before.selection.turns![0]!.firstTurn;
    if (hasMoved) moves[prompt.messages[0].content === before.messages[0].content ? 'adding' : 'refitting']++;
    before = prompt;
  }
  expect(moves.refitting).toBeGreaterThan(0);
  expect(moves.adding).toBeGreaterThan(2 * moves.refitting);
});

it('a rule in an older summary is never without its correction in a newer one', async () => {
  const chat = await chatOf(newsTurns(300).with(4, said('My budget is $500, firm')), new Chat());
  chat.append(said('make it $800'));
  let summarized = 0;
  for (let n = 300; n < 420; n++) {
    const { text } = (await chat.append(newsTurn(n)).compact()).prompt({ budget: 3000 });
    expect(text).toMatch(/My budget is \$500, firm[^]*make it \$800/);
    summarized += Number(text.includes('"make it $800"'));
  }
  expect(summarized).toBeGreaterThan(50);
});
