import assert from 'node:assert/strict';
import { formats, strategies } from '#contracts';
import { problemsOf, promptTokensOf } from '../../../libs/messages/src/testing/index.js';
import { spans, type Version } from '../model/version.js';
import { isWordOf, wordsIn } from '../model/words.js';
import type { Action, Outcome, Request } from './request.js';
import { append } from './turns.js';

/** Room for the most that a run's instructions, pins and shortened latest turn come to. */
const ampleBudget = 1500;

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

/** Promise 3: all that it holds stands now, or comes from a summary that does. */
function expectCurrent(prompt: any, version: Version) {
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
  const stale = wordsIn(textOf(prompt)).filter(
    (word) => (isWordOf('message', word) || isWordOf('pin', word)) && !standing.has(word),
  );
  assert.deepEqual(stale, [], 'The prompt holds text that was edited or retracted.');
}

function checkPrompt(prompt: any, fields: object, { versions }: Outcome) {
  const { receiptId, revision } = prompt.receipt;
  const candidates = versions.filter((version) => version.exists && version.revision === revision);
  const version = candidates.find(({ chat }) => receiptId?.includes(chat.tag) ?? true);
  assert(version, `The prompt is of revision ${revision}, which was past when it was asked for.`);
  expectFit(prompt, version, fields);
  expectCurrent(prompt, version);
  if (receiptId) version.chat.prompts.push({ receiptId, revision, text: textOf(prompt) });
}

export const prompt: Action = (world, seen) => {
  const { random, ledger } = world;
  const fields = {
    budget: random.oneOf(random.between(40, 300), random.between(200, 700), ampleBudget),
    strategy: random.oneOf('hybrid', 'summary', 'summary', ...strategies),
    format: random.oneOf('openai', ...formats),
    query: random.chance(0.15) ? random.any(seen.messages)?.word : undefined,
    instructions: random.chance(0.2) ? ledger.words.sentence('input') : undefined,
    record: random.chance(0.85),
  };
  const appending = random.chance(0.15) ? append(world, seen) : undefined;
  return {
    ...appending,
    operation: 'buildContext',
    fields: { ...fields, append: appending?.fields },
    isKeyed: appending?.isKeyed && !fields.instructions,
    // Another attempt would store its instructions again, after a redaction that may have come between.
    isSentOnce: appending?.isSentOnce || fields.instructions !== undefined,
    mayFailWith: fields.budget < ampleBudget ? ['budget_too_small'] : [],
    check(answer, outcome) {
      appending?.check!(answer.appended, outcome);
      checkPrompt(answer, fields, outcome);
    },
  };
};

/** Promise 5. */
export function replayOf(
  seen: Version,
  { receiptId, revision, text }: Version['chat']['prompts'][0],
): Request {
  return {
    operation: 'getReceipt',
    fields: { receiptId },
    refusals: ({ chat }) => [chat !== seen.chat && 'not_found'],
    check(replayed) {
      const isErased = seen.chat.erasureRevision > revision || seen.chat.latest.isDeleted;
      assert(replayed.exact || isErased, 'A replay is not exact, and nothing was erased.');
      if (replayed.exact) assert.equal(textOf(replayed), text, 'An exact replay differs from its prompt.');
    },
  };
}

export const replay: Action = ({ random }, seen) => {
  const recorded = random.any(seen.chat.prompts);
  return recorded && replayOf(seen, recorded);
};
