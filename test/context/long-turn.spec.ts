import { describe, expect, it } from 'vitest';
import { formats } from '#contracts';
import { rewind } from '#conversation';
import { countTokens } from '#messages';
import { assistant, chatResult, user } from '../../libs/messages/src/testing/samples.js';
import { Chat } from './chat.js';
import { chatOf, hasSharedData, plainTurns, prose, records } from './chatter.js';
import { brokenPromises } from './promises.js';

const request = user('Move the billing code to the new currency type.');

function exchange(id: string, name: string, input: object, result: string) {
  const call = { id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
  return [{ role: 'assistant', content: null, tool_calls: [call] }, chatResult(id, result)];
}

/** Every tenth call changes a file of its own. The others read. */
function step(n: number) {
  return n % 10 === 0
    ? exchange(
        `c${n}`,
        'edit_file',
        { path: `src/billing/part${n}.ts`, old: prose(30, n), new: prose(30, n + 1) },
        'Done.',
      )
    : exchange(`c${n}`, 'read_file', { path: `src/lib/file${n % 23}.ts` }, prose(250, n));
}
const steps = (count: number) => Array.from({ length: count }, (_, n) => step(n));
const agentAfter = (calls: number) => chatOf([[request], ...steps(calls)]);

describe('a turn of 300 calls', () => {
  const built = agentAfter(300);

  it.each(formats)(
    'is the request, a work log, a marker, stubs and the newest exchanges, in %s',
    async (format) => {
      const chat = await built;
      const prompt = chat.prompt({ budget: 8000, format });
      expect(brokenPromises(chat, prompt)).toEqual([]);
      expect(prompt.text).toMatch(
        /currency type\.[^]*\[History: summary of part of turn 1, [^]*\[Left out: \d+ messages of turn 1, [^]*\[Shortened\./,
      );
      expect(prompt.text).toContain(prose(250, 299));
      for (let n = 0; n < 300; n += 10) expect(prompt.text).toContain(`src/billing/part${n}.ts`);
    },
  );

  it('names its summaries and their messages in the receipt', async () => {
    const { receipt } = (await built).prompt({ budget: 8000 });
    expect(receipt.parts.find(({ kind }) => kind === 'summary')).toMatchObject({
      firstTurn: 1,
      lastTurn: 1,
      firstMessageId: 'msg_k3f9a2_3',
    });
  });

  it('sheds reads before changes', async () => {
    const { text } = (await built).prompt({ budget: 3000 });
    const log = text.slice(0, text.indexOf('[Left out'));
    expect(log.match(/changed src/g)!.length).toBeGreaterThan(10);
    expect(log).not.toContain('src/lib');
  });
});

it.each(['hybrid', 'summary', 'trim'] as const)(
  '"continue" after a long turn loses nothing under %s',
  async (strategy) => {
    for (const calls of [60, 67, 74, 81, 88]) {
      const chat = await chatOf([...plainTurns(40), [request], ...steps(calls)]);
      const before = chat.prompt({ budget: 6000, strategy });
      const after = (await chat.append([user('continue')]).compact()).prompt({ budget: 6000, strategy });
      expect(before.text).toContain('[Left out');
      expect(after.messages).toEqual([...before.messages, user('continue')]);
    }
  },
);

it('"continue" loses nothing where the turn leaves the least room', async () => {
  const chat = await agentAfter(60);
  const atBudget = (budget: number) => ({ budget, ...chat.prompt({ budget }) });
  const prompts = Array.from({ length: 400 }, (_, index) => atBudget(4000 + 4 * index));
  const spare = ({ budget, rendered }: (typeof prompts)[number]) => budget - rendered.tokens;
  const fullest = prompts.reduce((best, own) => (spare(own) < spare(best) ? own : best));
  const next = user('Please continue, and run the tests when you are done.');
  await chat.append([next]).compact();
  expect(atBudget(fullest.budget).messages).toEqual([...fullest.messages, next]);
});

it('a long turn keeps its work log while short turns follow, and its changes once it is summarized', async () => {
  const chat = await agentAfter(100);
  chat.append([assistant('Done.')]);
  for (const turn of plainTurns(150)) {
    const prompt = (await chat.append(turn).compact()).prompt({ budget: 6000 });
    expect(brokenPromises(chat, prompt)).toEqual([]);
    for (const n of [0, 50, 90]) expect(prompt.text).toContain(`src/billing/part${n}.ts`);
  }
  expect(chat.prompt({ budget: 6000 }).text).not.toContain('[Left out');
});

it('the borders inside a turn move rarely, so nine tenths of the tokens repeat the previous prefix', async () => {
  const chat = new Chat().append([request]);
  let [before, repeated, sent] = [[] as readonly string[], 0, 0];
  for (const messages of steps(300)) {
    const { rendered } = (await chat.append(messages).compact()).prompt({ budget: 16_000 });
    const same = rendered.messages.findIndex((json, index) => json !== before[index]);
    repeated += countTokens(rendered.messages.slice(0, same).join());
    sent += countTokens(rendered.messages.join());
    before = rendered.messages;
  }
  expect(repeated / sent).toBeGreaterThanOrEqual(0.9);
});

it('with one query through a whole loop, recall changes only a few times', async () => {
  const chat = (await chatOf(plainTurns(200, 100))).append([request]);
  const recall = { turns: Array.from({ length: 60 }, (_, index) => index + 1) };
  const notes = new Set<string>();
  for (const messages of steps(100)) {
    const prompt = (await chat.append(messages).compact()).prompt({ budget: 8000, recall });
    notes.add(prompt.messages.find(({ content }) => content?.startsWith('[Recalled'))?.content);
  }
  expect(notes.size).toBeLessThanOrEqual(2);
});

it.each([
  ['under signed thinking', 'claude-opus-5-5', true],
  ['while summaries lag', undefined, false],
])('a rule said just before a long turn stays %s', async (_, model, compacts) => {
  const rule = 'Never touch the production database.';
  const chat = (await chatOf(plainTurns(200))).say(rule).append([request]);
  for (const messages of steps(80)) {
    chat.append(messages);
    if (compacts) await chat.compact();
    expect(chat.prompt({ budget: 8000, model }).text).toContain(rule);
  }
});

it('the work log holds only the latest plan, also where there is room for all', async () => {
  const plan = (step: string) =>
    exchange(step, 'update_plan', { plan: [{ step, status: 'pending' }] }, 'Updated.');
  const read = (n: number) => exchange(`r${n}`, 'read_file', { path: `f${n}.ts` }, prose(1700, n));
  const chat = await chatOf([[request], plan('Rename'), read(1), plan('Ship'), ...[2, 3, 4, 5, 6].map(read)]);
  const logs = chat.prompt({ budget: 6000 }).text.match(/Tool: plan.*/g);
  expect(logs).toEqual([expect.stringContaining('Ship')]);
});

it('a turn that goes on after its own summary was made keeps its prefix', async () => {
  const chat = await agentAfter(100);
  await chat.append([user('continue')]).compact();
  await chat.apply(rewind(chat.state, { toTurn: 1 })).compact();
  const before = (await chat.append(step(101)).compact()).prompt({ budget: 16_000 }).messages;
  const after = (await chat.append(step(102)).compact()).prompt({ budget: 16_000 }).messages;
  expect(after).toEqual([...before, ...step(102)]);
});

it('a result that the model has not answered is stubbed only if nothing else fits', async () => {
  const promptWith = async (tokens: number) => {
    const chat = await agentAfter(60);
    chat.append(exchange('last', 'read_file', { path: 'big.log' }, prose(tokens)));
    return (await chat.compact()).prompt({ budget: 6000 }).text;
  };
  expect(await promptWith(5400)).toContain(prose(5400));
  const cut = await promptWith(9000);
  expect(cut).not.toContain(prose(9000));
  expect(cut).toContain('src/billing/part0.ts');
});

it('a plan fetches no more at 5,000 calls in a turn than at 500', { timeout: 300_000 }, async () => {
  const [few, many] = [await agentAfter(500), await agentAfter(5000)].map((chat) =>
    chat.plan({ budget: 8000 }),
  );
  expect(many!.revisions.length).toBeLessThan(1.3 * few!.revisions.length);
  expect(many!.layouts.length).toBeLessThanOrEqual(few!.layouts.length + 1);
});

it.skipIf(!hasSharedData).each(['as it is', 'joined into one turn'])(
  'no prompt of the coding session is broken, %s',
  { timeout: 600_000 },
  async (shape) => {
    const { messages } = records('coding-agent.jsonl')[0];
    const kept =
      shape === 'as it is'
        ? messages
        : messages.filter(({ role }: any, index: number) => role !== 'user' || index === 1);
    const chat = new Chat();
    const broken: string[][] = [];
    const every = process.env.TURNLOG_TEST_WHOLE === '1' ? 1 : 7;
    for (const [index, message] of kept.entries()) {
      if (message.role === 'assistant' && index % every === 0) {
        const asked = { budget: [2000, 5000, 16_000][index % 3]!, format: formats[index % formats.length]! };
        broken.push(brokenPromises(chat, (await chat.compact()).prompt(asked)));
      }
      chat.append([message]);
    }
    expect(broken.length).toBeGreaterThan(50);
    expect(broken.flat()).toEqual([]);
  },
);

describe('a work log of several summaries', () => {
  const edit = (id: string, path: string, result = 'Done.') =>
    exchange(id, 'edit_file', { path, old: prose(60, 1), new: prose(60, 2) }, result);
  const plan = (id: string, content: string, merge = false) =>
    exchange(id, 'todo_write', { merge, todos: [{ content, status: 'pending' }] }, 'ok');
  const run = (id: string, command: string, output: string) => exchange(id, 'bash', { command }, output);
  const failing = 'FAIL okapi.spec.ts > adds\nExit code: 1';

  it.each([
    [4000, 50],
    [8000, 110],
  ])('sheds its oldest changes first, in %i tokens after %i of them', async (budget, count) => {
    const chat = await chatOf([
      [request],
      ...Array.from({ length: count }, (_, n) => edit(`e${n}`, `src/p${n}.ts`)),
      plan('p', 'Migrate the zebra table'),
      run('t', 'npm test', failing),
      ...Array.from({ length: 60 }, (_, n) =>
        exchange(`r${n}`, 'read_file', { path: 'a.ts' }, prose(250, n)),
      ),
    ]);
    const { text } = chat.prompt({ budget });
    for (const kept of ['zebra', 'okapi', `src/p${count - 1}.ts`]) expect(text).toContain(kept);
    expect(text).not.toContain('src/p0.ts');
  });

  it.each([
    ['a prompt', { rollUpInputs: 16 }, 100],
    ['roll-ups', {}, 200],
  ])('loses the failures, plans and reads that later calls settle, in %s', async (_, settings, after) => {
    const calls = steps(30 + after);
    const chat = await chatOf(
      [
        [request],
        edit('f1', 'src/pay.ts', 'Error: old string not found in file'),
        exchange('f2', 'cancel_order', { order_id: 'W123' }, 'Error: order is locked'),
        plan('f3', 'Drop the old table', true),
        exchange('f4', 'read_file', { path: 'src/tax.ts' }, prose(20)),
        run('f5', 'npm test', failing),
        edit('f6', 'src/fee.ts', 'Error: old string not found in file'),
        ...calls.slice(0, 30),
        edit('g1', 'src/pay.ts'),
        exchange('g2', 'cancel_order', { order_id: 'W123' }, '{"status":"cancelled"}'),
        plan('g3', 'Keep the old table'),
        edit('g4', 'src/tax.ts'),
        run('g5', 'npm test', '12 passed'),
        ...calls.slice(30),
      ],
      new Chat(settings),
    );
    const { text } = chat.prompt({ budget: 8000 });
    expect(text).not.toMatch(/could not change src\/pay|is locked|Drop the old|read src\/tax|okapi/);
    for (const kept of ['changed src/pay.ts', 'cancelled', 'Keep the old', 'could not change src/fee.ts'])
      expect(text).toContain(kept);
  });

  it('lets a failure that nothing settles give way as it ages', async () => {
    const reads = Array.from({ length: 500 }, (_, n) =>
      exchange(`r${n}`, 'read_file', { path: `src/lib/${n}.ts` }, prose(250, n)),
    );
    const chat = await chatOf([[request], run('t', 'npm test', failing), ...reads.slice(0, 60)]);
    expect(chat.prompt({ budget: 4000 }).text).toContain('okapi');
    const { text } = (await chat.append(reads.slice(60).flat()).compact()).prompt({ budget: 4000 });
    expect(text).toContain('read src/lib/');
    expect(text).not.toContain('okapi');
  });
});
