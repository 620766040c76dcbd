import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { assemblePrompt, PromptCaches } from '#context';
import { TurnlogError } from '#contracts';
import { LinePool, rewind } from '#conversation';
import { Draft } from '#messages';
import { assistant, chatCalls, chatResult, user } from '../../libs/messages/src/testing/samples.js';
import { readAnew, requests, step, steps, unlessRefused, upTo } from './arbitraries.js';
import { Chat, type Request } from './chat.js';
import { chatOf, plainTurn, plainTurns, prose } from './chatter.js';

const numRuns = process.env.TURNLOG_TEST_WHOLE === '1' ? 2000 : 35;

/** What happens between two prompts of a going conversation. */
const smallSteps = fc.oneof(
  step('say', [upTo(120)], (chat, tokens) => chat.append(plainTurn(tokens, tokens))),
  step('ask', [upTo(60)], (chat, tokens) => chat.append([user(prose(tokens, 3))])),
  step('answer', [upTo(60)], (chat, tokens) => chat.append([assistant(prose(tokens, 9))])),
  step('call', [upTo(2), upTo(150)], (chat, id, tokens) =>
    chat.append([chatCalls(`c${id}`), chatResult(`c${id}`, prose(tokens, id))]),
  ),
);
const effortSteps = step('effort', [fc.constantFrom('low', 'high')], (chat, effort) =>
  chat.append([{ role: 'system', content: [], output_config: { effort } }], 'anthropic'),
);
const script = fc.array(
  fc.oneof({ arbitrary: smallSteps, weight: 12 }, { arbitrary: steps, weight: 5 }, effortSteps),
  { minLength: 10, maxLength: 24, size: 'max' },
);

/** Every layout is planned, and nothing that an earlier prompt left behind is used. */
function coldPrompt(chat: Chat, request: Request) {
  const plan = chat.plan(request, { caches: new PromptCaches() });
  return assemblePrompt(plan, readAnew(chat, plan.revisions));
}

function outcomeOf(build: () => { selection: unknown; rendered: unknown }) {
  try {
    const { selection, rendered } = build();
    return { selection, rendered };
  } catch (error) {
    if (error instanceof TurnlogError) return error.message;
    throw error;
  }
}

function expectAsCold(chat: Chat, request: Request) {
  expect(outcomeOf(() => chat.assemble(request))).toEqual(outcomeOf(() => coldPrompt(chat, request)));
}

it('a prompt that follows others is the one that a new process builds', { timeout: 1_800_000 }, async () => {
  const models = fc.constantFrom(undefined, 'claude-fable-5-1', 'gemma-3', 'gemini-3-pro', 'mistral-large');
  const usual = fc
    .tuple(requests, fc.integer({ min: 300, max: 4000 }), models)
    .map(([request, budget, model]) => ({ ...request, budget, model }));
  const property = fc.asyncProperty(script, usual, requests, async (acts, request, other) => {
    const chat = await chatOf(plainTurns(14), new Chat({ leafTurns: 4, leafTokens: 300, rollUpInputs: 2 }));
    for (const [index, act] of acts.entries()) {
      await unlessRefused(() => act(chat));
      if (index % 4 === 3) await chat.compact();
      // What is known of layouts outlasts the other caches.
      if (index % 7 === 6) chat.caches = new PromptCaches();
      expectAsCold(chat, index % 9 === 8 ? other : request);
    }
  });
  await fc.assert(property, { seed: 20_270_102, numRuns });
});

it('a prompt whose other caches are lost skips the layouts that overflowed, until a rewind makes room', async () => {
  const chat = await chatOf(plainTurns(150));
  const fetchedWithoutSizes = (budget: number) => {
    chat.caches = new PromptCaches();
    const { plan, ...prompt } = chat.assemble({ budget });
    expect(outcomeOf(() => prompt)).toEqual(outcomeOf(() => coldPrompt(chat, { budget })));
    return plan.revisions.length;
  };
  const savings = [];
  for (const budget of [2000, 3000, 4000, 5000]) {
    const toTurn = chat.state.head.latestTurn;
    for (const tokens of [300, 300, 20]) chat.append(plainTurn(tokens, tokens));
    savings.push(fetchedWithoutSizes(budget) - fetchedWithoutSizes(budget));
    chat.apply(rewind(chat.state, { toTurn }));
    for (const tokens of [5, 5, 5]) chat.append(plainTurn(tokens, tokens));
    fetchedWithoutSizes(budget);
  }
  expect(Math.max(...savings)).toBeGreaterThan(10);
});

it('a prompt whose other caches are lost does not fit its summaries again', async () => {
  const chat = await chatOf(plainTurns(150));
  chat.prompt({ budget: 3000 });
  chat.caches = new PromptCaches();
  const fitted = vi.spyOn(LinePool.prototype, 'fit');
  const { selection } = chat.assemble({ budget: 3000 });
  expect(fitted).not.toHaveBeenCalled();
  expect(selection).toEqual(coldPrompt(chat, { budget: 3000 }).selection);
  expect(fitted).toHaveBeenCalled();
  fitted.mockRestore();
});

it('a change of effort whose turn was cut stays in its place as the prefix grows', async () => {
  const chat = new Chat().say('Hello.');
  const request = { budget: 400, strategy: 'trim', format: 'anthropic', model: 'claude-fable-5-1' } as const;
  chat.append(
    [user('Think hard.'), { role: 'system', content: [], output_config: { effort: 'max' } }],
    'anthropic',
  );
  for (const tokens of [40, 40, 390, 40, 40, 40, 40]) {
    chat.append(plainTurn(tokens, tokens));
    expectAsCold(chat, request);
  }
  expect(chat.assemble(request).selection.carried).toBeDefined();
});

it('a plan that stops early is made again in full if its layouts turn out too large', async () => {
  const chat = await chatOf(plainTurns(40));
  const outcomes = new Set<boolean>();
  for (let budget = 500; budget < 800; budget += 5) {
    // Converting to this format makes turns larger than their stored counts say.
    chat.append([user('Go on.'), chatCalls('a'), chatResult('a', 'Found.'), assistant('Done.')]);
    const request = { budget, strategy: 'window', keepTurns: 99, model: 'gemma-3' } as const;
    const stoppedEarly = !chat.plan(request, { stopsEarly: true }).isComplete;
    if (stoppedEarly) outcomes.add(chat.assemble(request).plan.isComplete);
    expectAsCold(chat, request);
  }
  expect(outcomes).toContain(true);
});

it('a chat step renders only what is new, whatever the budget', async () => {
  const chat = await chatOf(plainTurns(120));
  for (const budget of [3000, 100_000]) {
    chat.prompt({ budget });
    const added = vi.spyOn(Draft.prototype, 'addItem');
    chat.say('And then?').prompt({ budget });
    // The turn that has become an earlier one, and the latest.
    expect(added).toHaveBeenCalledTimes(2);
    added.mockRestore();
  }
});

it('a larger budget after a smaller one is planned with the finer summaries that it reaches', async () => {
  const chat = await chatOf(plainTurns(130), new Chat({ leafTurns: 4, rollUpInputs: 2 }));
  for (const budget of [400, 6000, 400, 3000]) expectAsCold(chat, { budget });
});

it('a call that is answered within its own message gets a new id if the prefix has that one', () => {
  const part = {
    type: 'tool-look_up',
    toolCallId: 'a',
    state: 'output-available',
    input: {},
    output: 'Found.',
  };
  const reply = { id: 'reply', role: 'assistant', parts: [part] };
  const chat = new Chat();
  const request = { budget: 2000, format: 'ai-sdk' } as const;
  for (let turn = 1; turn <= 3; turn++) expectAsCold(chat.append([user('Look.'), reply], 'ai-sdk'), request);
  expect(chat.prompt(request).receipt.adjustments).toMatchObject([{ kind: 'call_id_replaced', count: 2 }]);
});
