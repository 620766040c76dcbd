import fc from 'fast-check';
import { expect, it } from 'vitest';
import { packSelection, renderSelection, revisionsOf, selectionSchema } from '#context';
import { TurnlogError } from '#contracts';
import { readAnew, requests, steps, unlessRefused } from './arbitraries.js';
import { Chat, type Request } from './chat.js';
import { brokenPromises } from './promises.js';

const numRuns = process.env.TURNLOG_TEST_WHOLE === '1' ? 2000 : 150;

/** At the budget asked for, or else at exactly the one that the refusal names. */
function promptOrLeast(chat: Chat, request: Request) {
  try {
    return chat.prompt(request);
  } catch (error) {
    if (!(error instanceof TurnlogError) || error.code !== 'budget_too_small') throw error;
    const budget = error.facts.requiredTokens!;
    expect(budget).toBeGreaterThan(request.budget);
    return chat.prompt({ ...request, budget });
  }
}

function expectKept(chat: Chat, request: Request) {
  const prompt = promptOrLeast(chat, request);
  expect(brokenPromises(chat, prompt)).toEqual([]);

  const stored = selectionSchema.parse(JSON.parse(JSON.stringify(packSelection(prompt.selection))));
  expect(stored).toEqual(prompt.selection);
  const revisions = revisionsOf(stored);
  const replayed = renderSelection(stored, chat.tag, request, readAnew(chat, revisions));
  expect(replayed).toEqual(prompt.rendered);

  const { head, transcript } = chat.state;
  const [latest] = transcript.readableBackFrom(head.latestTurn);
  const opening = latest?.messages.find(({ erased }) => !erased);
  const isLoop = prompt.plan.loop !== undefined;
  const needed = [
    ...(opening ? [opening.revision] : []),
    ...(isLoop ? [] : head.pins.map(({ pinId }) => pinId)),
    ...(request.instructions === undefined ? transcript.instructions.map(({ revision }) => revision) : []),
  ];
  expect(revisions).toEqual(expect.arrayContaining(needed));
}

it(
  'any state and request gives a valid prompt that replays byte for byte, or the budget that would',
  { timeout: 1_800_000 },
  async () => {
    const scripts = fc.array(steps, { maxLength: 16, size: 'max' });
    await fc.assert(
      fc.asyncProperty(scripts, fc.array(requests, { minLength: 4, maxLength: 4 }), async (script, asked) => {
        const chat = new Chat({ leafTurns: 4, leafTokens: 300, rollUpInputs: 2 });
        for (const act of script) await unlessRefused(() => act(chat));
        for (const request of asked) expectKept(chat, request);
      }),
      { seed: 20_250_301, numRuns },
    );
  },
);
