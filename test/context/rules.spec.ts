import { describe, expect, it } from 'vitest';
import { assistant, chatCalls, chatResult, user } from '../../libs/messages/src/testing/samples.js';
import type { Chat } from './chat.js';
import { airlineTurns, chatOf, friendsTurns, hasSharedData, plainTurns, prose, said } from './chatter.js';
import { brokenPromises, outline } from './promises.js';

const deployRule = 'Deploy to staging. Production needs approval.';
const [limit, newLimit] = ['My budget is $500, firm', 'make it $800'];
const [ban, waiver] = ['Never email customers without approval.', 'Refund emails need no approval.'];

const chatters: Record<string, () => unknown[][]> = {
  'plain talk': () => plainTurns(1000),
  ...(hasSharedData && {
    friends: () => friendsTurns().slice(0, 1000),
    'airline customers': () => [...airlineTurns(), ...friendsTurns()].slice(0, 1000),
  }),
};

describe.each(Object.keys(chatters))('at turn 1,000 of %s', (name) => {
  let built: Promise<Chat> | undefined;
  const statements = { 0: deployRule, 2: limit, 4: ban, 89: waiver, 202: newLimit };
  const chat = () =>
    (built ??= chatOf(
      Object.assign(
        chatters[name]!(),
        ...Object.entries(statements).map(([at, text]) => ({ [at]: said(text) })),
      ),
    ));

  it.each(['hybrid', 'summary'] as const)(
    'a 2,000-token %s prompt holds the rule of turn 1',
    async (strategy) => {
      const prompt = (await chat()).prompt({ budget: 2000, strategy });
      expect(prompt.text).toContain(`#1 User: "${deployRule}"`);
      expect(brokenPromises(await chat(), prompt)).toEqual([]);
    },
  );

  it('recall does not push that rule out', async () => {
    const turns = Array.from({ length: 200 }, (_, index) => 300 + index * 3);
    expect((await chat()).prompt({ budget: 2000, recall: { turns } }).text).toContain(deployRule);
  });

  it('a rule and its exception are quoted in turn order', async () => {
    expect((await chat()).prompt({ budget: 2000 }).text).toMatch(
      new RegExp(`#5 User: "${ban}"[^]*#90 User: "${waiver}"`),
    );
  });

  it('no budget shows a corrected limit without its correction, not even when its turn is recalled', async () => {
    const own = await chat();
    const recall = { turns: [3, ...Array.from({ length: 100 }, (_, index) => 300 + index)] };
    const requests = [200, 260, 340, 450, 600, 800, 1200, 2000, 4000, 16_000].flatMap((budget) => [
      { budget },
      { budget, strategy: 'summary' as const },
      { budget, recall },
    ]);
    const showing = requests.filter((request) => own.prompt(request).text.includes(limit));
    expect(showing.filter((request) => !own.prompt(request).text.includes(newLimit))).toEqual([]);
    expect(showing).toEqual(expect.arrayContaining([{ budget: 2000 }, { budget: 2000, recall }]));
  });
});

describe('summaries that do not fit', () => {
  const rules = ['Never use the lift.', 'I am allergic to peanuts.', 'Do not call before noon.'];
  const turns = plainTurns(200).with(0, said(rules[0]!)).with(80, said(rules[1]!)).with(150, said(rules[2]!));

  it('shed all prose before the first constraint', async () => {
    const chat = await chatOf(turns);
    const seen = new Set<string>();
    for (let budget = 200; budget <= 6000; budget = Math.ceil(budget * 1.1)) {
      const prompt = chat.prompt({ budget });
      const missing = rules.filter((rule) => !prompt.text.includes(rule));
      const hasProse = /^(?:User|Assistant): /m.test(prompt.text);
      expect(hasProse && missing.length > 0).toBe(false);
      expect(prompt.receipt.constraintsLeftOut).toBe(missing.length);
      seen.add(hasProse ? 'prose' : missing.length > 0 ? 'some rules' : 'all rules');
    }
    expect([[...seen].at(0), [...seen].at(-1)]).toEqual(['some rules', 'prose']);
  });

  it('keep their hard rules from a roll-up that holds more constraints than its text shows', async () => {
    const word = (n: number) =>
      `${'bcdfghjklm'[n % 10]}${'aeiou'[Math.floor(n / 10) % 5]}${'nprstv'[Math.floor(n / 50) % 6]}`;
    const wishes = Array.from({ length: 300 }, (_, n) =>
      said(`I prefer ${word(n)}ish ${word(n)}ots to ${word(n)}ums.`),
    );
    const chat = await chatOf(wishes.with(250, said(ban)));
    const prompt = chat.prompt({ budget: 1000 });
    expect(prompt.text).toContain(`#251 User: "${ban}"`);
    expect(prompt.text).not.toContain('…');
  });
});

it('a stated preference outlasts a work log that could fill the prompt', async () => {
  const preference = 'I usually prefer quiet streets.';
  const booking = (n: number) => [
    user(`Can you book room ${n}?`),
    {
      role: 'assistant',
      content: null,
      tool_calls: [
        { id: `c${n}`, type: 'function', function: { name: 'book_room', arguments: `{"room_id":"R${n}X"}` } },
      ],
    },
    chatResult(`c${n}`, `{"booking_id":"B${n}Q","status":"confirmed"}`),
    assistant('Booked.'),
  ];
  const turns = Array.from({ length: 300 }, (_, n) => booking(n));
  const chat = await chatOf(
    turns.with(40, [user(`Thanks for that! ${preference} Any hotels? And trains?`), assistant(prose(150))]),
  );
  const { text } = chat.prompt({ budget: 3000 });
  expect(text).toContain('book_room');
  expect(text).toContain(preference);
});

it('a bulky result in a turn that no summary covers yet becomes a stub, and no turn or rule is lost', async () => {
  const chat = await chatOf(plainTurns(200).with(0, said(deployRule)));
  chat.append([
    user('Fetch the report.'),
    chatCalls('a'),
    chatResult('a', prose(1700)),
    assistant('It is long.'),
  ]);
  const prompt = chat.append([user('Go on.')]).prompt({ budget: 2000 });
  expect(brokenPromises(chat, prompt)).toEqual([]);
  expect(outline(prompt)).not.toContain('omitted');
  expect(prompt.text).toContain(deployRule);
  expect(prompt.receipt.adjustments).toContainEqual(expect.objectContaining({ kind: 'stubbed', turn: 201 }));
});

describe('an invalid summary', () => {
  it('and its dependents give way to valid summaries and raw turns', async () => {
    const chat = await chatOf(plainTurns(300).with(0, said(deployRule)));
    const [leaf] = chat.state.summaries.all();
    const prompt = chat.invalidate(leaf!).prompt({ budget: 4000 });
    expect(brokenPromises(chat, prompt)).toEqual([]);
    expect(outline(prompt)).toMatch(new RegExp(`^turns 1-${leaf!.lastTurn}, summary ${leaf!.lastTurn + 1}-`));
    expect(outline(prompt)).not.toContain('omitted');
    expect(prompt.messages[0]).toEqual({ role: 'user', content: deployRule });
  });

  it('over an edited turn never shows the old words', async () => {
    const chat = await chatOf(plainTurns(300).with(3, said('Always take the ferry.')));
    expect(chat.prompt({ budget: 2000 }).text).toContain('ferry');
    chat.edit(4, said('Always take the train.'));
    expect(chat.prompt({ budget: 2000 }).text).not.toContain('ferry');
    expect((await chat.compact()).prompt({ budget: 2000 }).text).toContain(
      '#4 User: "Always take the train."',
    );
  });
});
