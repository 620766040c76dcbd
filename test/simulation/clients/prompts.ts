import assert from 'node:assert/strict';
import { formats, strategies } from '#contracts';
import { problemsOf, promptTokensOf } from '../../../libs/messages/src/testing/index.js';
import type { RecordedPrompt } from '../model/chat.js';
import { spans, type Version } from '../model/version.js';
import { isWordOf, wordsIn } from '../model/words.js';
import type { World } from '../world/world.js';
import { expectLent } from './borrowed.js';
import type { Action, Outcome, Request } from './request.js';
import { append } from './turns.js';

/** Room for the most that a run's instructions, pins and shortened latest turn come to. */
export const ampleBudget = 1500;

const textOf = ({ system, messages }: any) => JSON.stringify([system, messages]);

/** Promise 2. */
function expectFit(prompt: any, version: Version, { budget, instructions }: any) {
  const { receipt } = prompt;
  const words = wordsIn(textOf(prompt));
  assert.deepEqual(problemsOf(receipt.format, prompt), [], 'A provider would refuse the prompt.');
  assert(Math.max(prompt.tokens, promptTokensOf(prompt)) <= budget, 'The prompt is over its budget.');

  const [opening] = version.turns.get(version.readableTurns.at(-1)!) ?? [];
  const needed = [
    ...(instructions ? [] : version.instructions),
    ...version.pins.values(),
    ...(opening?.sent.role === 'user' ? [opening] : []),
  ];
  for (const word of [
    ...needed.filter((text) => !text.isErased).map(({ word }) => word),
    ...wordsIn(instructions ?? ''),
  ]) {
    assert(words.includes(word), `The prompt lacks ${word}.`);
  }
  for (const [turn, texts] of version.turns) {
    const kinds = receipt.parts.filter((part: any) => spans(part, turn)).map(({ kind }: any) => kind);
    assert(kinds.length > 0, `The receipt does not account for turn ${turn}.`);
    if (!kinds.includes('turns') || receipt.adjustments.length > 0) continue;
    for (const { word, isErased } of texts)
      assert(isErased || !word || words.includes(word), `${word} was dropped silently.`);
  }
}

/** Promise 3: the words that neither stand in the conversation nor come from a valid summary must be lent to it. */
function wordsNotStanding(prompt: any, version: Version, { instructions = '' }: any) {
  const standing = new Set(
    [...version.instructions, ...version.pins.values(), ...version.messages].map(({ word }) => word),
  );
  for (const { summaryId, summaryRevision } of prompt.receipt.parts) {
    if (!summaryId) continue;
    const { status, revisions } = version.summaries.get(Number(summaryId.split('_').at(-1)))!;
    assert(status !== 'invalid', `The prompt holds ${summaryId}, which is invalid.`);
    assert.equal(summaryRevision, revisions.length, `The prompt holds an old revision of ${summaryId}.`);
    const { word, knows } = revisions.at(-1)!;
    for (const known of [word, ...Array.from(knows, (text) => text.word)]) standing.add(known);
  }
  const isStale = (word: string) =>
    (isWordOf('message', word) || isWordOf('pin', word)) && !standing.has(word);
  const isForeign = (word: string) => !version.chat.hasHeld(word) && !instructions.includes(word);
  return wordsIn(textOf(prompt)).filter((word) => isStale(word) || isForeign(word));
}

function checkPrompt(world: World, prompt: any, fields: any, { start, versions }: Outcome) {
  const { receiptId, revision, parts } = prompt.receipt;
  const candidates = versions.filter((version) => version.exists && version.revision === revision);
  const version = candidates.find(({ chat }) => receiptId?.includes(chat.tag) ?? true);
  assert(version, `The prompt is of revision ${revision}, which was past when it was asked for.`);
  expectFit(prompt, version, fields);
  const words = wordsNotStanding(prompt, version, fields);
  const borrowed = expectLent(world, { version, start, words, parts, hasQuery: fields.query !== undefined });
  if (receiptId) version.chat.prompts.push({ receiptId, revision, text: textOf(prompt), borrowed });
}

export function promptOf(world: World, fields: { budget: number; query?: string }): Request {
  return {
    operation: 'buildContext',
    fields,
    mayFailWith: fields.budget < ampleBudget ? ['budget_too_small'] : [],
    check: (answer, outcome) => checkPrompt(world, answer, fields, outcome),
  };
}

export const prompt: Action = (world, seen) => {
  const { random, ledger } = world;
  const { hasUsers } = world.conditions;
  // Any text of any tenant, standing or not: a query must not reach what its conversation may not see.
  const sought = random.any((hasUsers ? random.any(ledger.chats)?.texts : seen.messages) ?? []);
  const fields = {
    // Memories get a quarter of the room, so a small budget holds none.
    budget:
      hasUsers && random.chance(0.6)
        ? ampleBudget
        : random.oneOf(random.between(40, 300), random.between(200, 700), ampleBudget),
    strategy: random.oneOf('hybrid', 'summary', 'summary', ...strategies),
    format: random.oneOf('openai', ...formats),
    query: random.chance(hasUsers ? 0.35 : 0.15) ? sought?.word : undefined,
    instructions: random.chance(0.2) ? ledger.words.sentence('input') : undefined,
    record: random.chance(0.85),
  };
  const appending = random.chance(0.15) ? append(world, seen) : undefined;
  const asking = promptOf(world, fields);
  return {
    ...appending,
    ...asking,
    fields: { ...fields, append: appending?.fields },
    isKeyed: appending?.isKeyed && !fields.instructions,
    // Another attempt would store its instructions again, after a redaction that may have come between.
    isSentOnce: appending?.isSentOnce || fields.instructions !== undefined,
    check(answer, outcome) {
      appending?.check!(answer.appended, outcome);
      asking.check!(answer, outcome);
    },
  };
};

/** Promise 5. */
export function replayOf(
  world: World,
  seen: Version,
  { receiptId, revision, text, borrowed }: RecordedPrompt,
): Request {
  return {
    operation: 'getReceipt',
    fields: { receiptId },
    refusals: ({ chat }) => [chat !== seen.chat && 'not_found'],
    check(replayed, { start }) {
      const isErased = seen.chat.erasureRevision > revision || seen.chat.latest.isDeleted;
      const isSourceErased = borrowed.some(({ isErased, masks }) => isErased || masks.length > 0);
      assert(replayed.exact || isErased || isSourceErased, 'A replay is not exact, and nothing was erased.');
      for (const word of wordsIn(textOf(replayed)).filter((found) => !seen.chat.hasHeld(found))) {
        const isKept = borrowed.some((source) => source.readAt(start)?.includes(word));
        assert(isKept, `A replay holds ${word}, which its source has erased.`);
      }
      if (borrowed.length > 0)
        world.count(`a replay with borrowed text is ${replayed.exact ? 'exact' : 'not exact'}`);
      if (replayed.exact) assert.equal(textOf(replayed), text, 'An exact replay differs from its prompt.');
    },
  };
}

export const replay: Action = (world, seen) => {
  const recorded = world.random.any(seen.chat.prompts);
  return recorded && replayOf(world, seen, recorded);
};
