import { expect, it, onTestFinished, vi } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import { defaultTenant } from '#memory';
import { startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { TestServer } from '../support/server.js';
import { sqlite } from '../support/stores.js';
import {
  assistant,
  call,
  idsOf,
  onEveryStore,
  onOneStore,
  promptText,
  result,
  toolCalls,
  user,
} from './fixtures.js';

const request = user('Fix the build.');
const settings = { leafTokens: 100, rollUpInputs: 2 };
const finding = 'The vault opens with code 4471.';
const withFinding = (n: number) => (n === 3 ? finding : `Checked part ${n}.`);

/** Exchanges 1-2 and 3-4 are spans under a roll-up, 5-6 is a span, and 7 is the newest. */
async function longTurn(chat: ConversationHandle, more: object = {}) {
  await chat.putConversation({ settings: { ...settings, ...more } });
  const { messageIds } = await chat.appendMessages({ messages: [request, ...toolCalls(1, 7, withFinding)] });
  const { summaries } = await chat.compact({ wait: true });
  const [first, second, rollUp, third] = summaries;
  return { messageIds, summaries, first, second, rollUp, third };
}

async function closeTurn(chat: ConversationHandle) {
  await chat.appendMessages({ messages: [assistant('Fixed.'), user('Thanks. What next?')] });
  return (await chat.compact({ wait: true })).summaries.find(({ firstMessageId }) => !firstMessageId)!;
}

async function revisionsOf(chat: ConversationHandle) {
  const { summaries } = await chat.compact({ wait: true });
  return summaries.map(({ status, summaryRevision }) => (status === 'valid' ? summaryRevision : status));
}

async function wholeLog(chat: ConversationHandle) {
  return JSON.stringify(await collect(chat.all('listEvents', {})));
}

onOneStore('summaries inside a turn', (suite) => {
  it('are made unasked, name their messages, and outlast appends', async () => {
    const chat = suite.chat();
    await chat.putConversation({ settings });
    const { messageIds } = await chat.appendMessages({ messages: [request, ...toolCalls(1, 3)] });
    const span = { firstTurn: 1, lastTurn: 1, firstMessageId: messageIds[1], lastMessageId: messageIds[4] };
    await vi.waitFor(
      async () => expect((await chat.listSummaries()).summaries).toMatchObject([span]),
      20_000,
    );
    expect((await chat.appendMessages({ messages: toolCalls(4) })).invalidated).toEqual([]);
  });

  it('become the inputs of the leaf once the turn has closed', async () => {
    const chat = suite.chat();
    const { rollUp, third } = await longTurn(chat);
    const leaf = await closeTurn(chat);
    expect([leaf.level, idsOf(leaf.inputs)]).toEqual([0, idsOf([rollUp, third])]);
    expect(await chat.drift()).toEqual({ lost: [] });
  });

  it('take in a late result, which a repair can then quote', async () => {
    const chat = suite.chat();
    const { first, rollUp } = await longTurn(chat);
    const late = 'The upload failed after all.';
    const { invalidated } = await chat.appendMessages({ messages: [result('c1', late)] });
    expect(invalidated).toEqual(idsOf([first, rollUp]));
    expect(await revisionsOf(chat)).toEqual([2, 1, 2, 1]);
    const { summaryId } = first;
    await chat.repairSummary({ summaryId, reason: 'It failed.', mustInclude: [late], wait: true });
    expect((await chat.getSummary({ summaryId })).text).toContain(late);
  });

  it('are rebuilt only where an edit touches them', async () => {
    const chat = suite.chat();
    const { second, rollUp } = await longTurn(chat);
    const { invalidated } = await chat.editTurn({ turn: 1, messages: [request, ...toolCalls(1, 7)] });
    expect(invalidated).toEqual(idsOf([second, rollUp]));
    expect(await revisionsOf(chat)).toEqual([1, 2, 2, 1]);
  });

  it('follow a rewind, and the turn goes on from there', async () => {
    const chat = suite.chat();
    const { messageIds, summaries } = await longTurn(chat);
    const { invalidated } = await chat.rewind({ toMessageId: messageIds[6] });
    expect(invalidated).toEqual(idsOf(summaries.slice(1)));
    expect(await revisionsOf(chat)).toEqual([1, 2, 2, 'invalid']);
    await chat.appendMessages({ messages: toolCalls(8, 10) });
    expect(await revisionsOf(chat)).toEqual([1, 2, 2, 'invalid', 1]);
    expect(await promptText(chat, { budget: 500 })).not.toMatch(/part-[4-7]/);
  });

  it('are repaired from the span that read the quote, and bind no other span', async () => {
    const chat = suite.chat();
    const { second, rollUp, third } = await longTurn(chat);
    const leaf = await closeTurn(chat);
    const asked = { reason: 'It lost the code.', mustInclude: [finding], wait: true };
    await expect(chat.repairSummary({ summaryId: third.summaryId, ...asked })).rejects.toThrow(
      `is not in messages ${third.firstMessageId} to ${third.lastMessageId} of turn 1`,
    );

    const repair = await chat.repairSummary({ summaryId: leaf.summaryId, ...asked });
    expect([repair.status, idsOf(repair.rebuilt)]).toEqual(['succeeded', idsOf([second, rollUp, leaf])]);
    await chat.rebuildSummary({ summaryId: third.summaryId, reason: 'Check.', wait: true });
    await chat.rebuildSummary({ summaryId: leaf.summaryId, reason: 'Check.', wait: true });
    const holders = (await chat.listSummaries()).summaries.filter(({ text }) => text.includes(finding));
    expect(idsOf(holders)).toEqual(idsOf([second, rollUp, leaf]));
  });

  it('are named by explain, whose repair brings the phrase back into the prompt', async () => {
    const chat = suite.chat();
    const { second } = await longTurn(chat);
    const { summaryId } = second;
    await chat.repairSummary({ summaryId, reason: 'Too long.', text: 'Two files were read.', wait: true });
    await chat.appendMessages({ messages: toolCalls(8, 40) });
    await chat.compact({ wait: true });
    const asked = { text: finding, budget: 1000 };
    expect(await chat.explain(asked)).toMatchObject({
      cause: 'summary_dropped',
      summaryId,
      sourceTurns: [1],
    });
    await chat.repairSummary({ summaryId, reason: 'It lost the code.', mustInclude: [finding], wait: true });
    expect(await chat.explain(asked)).toMatchObject({ cause: 'in_prompt' });
  });

  it('show in drift where one has lost a rule that was set in its messages', async () => {
    const chat = suite.chat();
    const rule = 'Never push to the main branch.';
    await chat.putConversation({ settings });
    const messages = [request, ...toolCalls(1, 3), { role: 'system', content: rule }, ...toolCalls(4, 7)];
    await chat.appendMessages({ messages });
    const [, { summaryId }] = (await chat.compact({ wait: true })).summaries;
    await closeTurn(chat);
    expect(await chat.drift()).toEqual({ lost: [] });
    await chat.repairSummary({ summaryId, reason: 'Too long.', text: 'Two files were read.', wait: true });
    expect((await chat.drift()).lost).toEqual([{ summaryId, quote: rule, turn: 1 }]);
  });

  it('can be read a few messages at a time', async () => {
    const chat = suite.chat();
    const { messageIds, rollUp } = await longTurn(chat);
    const range = { fromMessageId: rollUp.firstMessageId, toMessageId: rollUp.lastMessageId, maxMessages: 5 };
    const [start] = (await chat.listTurns(range)).turns;
    const [rest] = (
      await chat.listTurns({ ...range, fromMessageId: start.nextMessageId, format: 'anthropic' })
    ).turns;
    expect([...start.messages, ...rest.messages].map(({ messageId }) => messageId)).toEqual(
      messageIds.slice(1, 9),
    );
    expect([start.nextMessageId, rest.nextMessageId]).toEqual([messageIds[6], undefined]);
    await expect(chat.listTurns({ toMessageId: 'msg_1_1' })).rejects.toThrow(
      'toMessageId: this conversation has no such',
    );
  });
});

onEveryStore('erasure inside a turn', (suite) => {
  async function withFindingKept(chat: ConversationHandle, more: object = {}) {
    const turn = await longTurn(chat, more);
    await chat.repairSummary({
      summaryId: turn.rollUp.summaryId,
      reason: 'Lost.',
      mustInclude: [finding],
      wait: true,
    });
    expect((await chat.getSummary({ summaryId: turn.second.summaryId })).text).toContain('4471');
    return turn;
  }

  it('takes a text out of every revision that read it, and rebuilds no other span', async () => {
    const chat = suite.chat();
    const { second, rollUp } = await withFindingKept(chat);
    await chat.editTurn({ turn: 1, messages: [request, ...toolCalls(1, 7)] });
    await chat.compact({ wait: true });
    const { invalidated } = await chat.redact({ text: 'code 4471', reason: 'A secret.' });
    expect(invalidated).toEqual(idsOf([second, rollUp]));
    expect(await revisionsOf(chat)).toEqual([1, 4, 4, 1]);
    const { revisions } = await chat.getSummary({ summaryId: second.summaryId });
    expect(revisions.map(({ erased }) => erased)).toEqual([true, true, true, undefined]);
    expect(await wholeLog(chat)).not.toContain('code 4471');
  });

  it('takes all span summaries with their turn', async () => {
    const chat = suite.chat();
    await withFindingKept(chat);
    await chat.redact({ turns: [1], reason: 'Private.' });
    expect(await wholeLog(chat)).not.toMatch(/code 4471|part-\d/);
  });

  it.each([false, true])('follows the retention, with keepSummaries %s', async (keepSummaries) => {
    const chat = suite.chat();
    await withFindingKept(chat, { retention: { maxTurns: 1, keepSummaries } });
    await chat.appendMessages({
      messages: [user('Next.'), call('next'), result('next', 'row '.repeat(200))],
    });
    await chat.compact({ wait: true });
    await vi.waitFor(async () => expect((await chat.listTurns()).turns[0].erased).toBe(true), 20_000);
    const { summaries } = await chat.listSummaries();
    expect(new Set(summaries.map(({ status }) => status))).toEqual(
      new Set([keepSummaries ? 'valid' : 'invalid']),
    );
    expect((await wholeLog(chat)).includes('code 4471')).toBe(keepSummaries);
  });
});

it('goes on after a restart, from the same spans', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const { summaries } = await longTurn(server.client.conversation('chat'));
  await server.restart();
  const chat = server.client.conversation('chat');
  await chat.appendMessages({ messages: toolCalls(8, 9) });
  const after = (await chat.compact({ wait: true })).summaries;
  expect(after.slice(0, summaries.length)).toEqual(summaries);
  expect(after.map(({ level }) => level)).toEqual([0, 0, 1, 0, 0, 1, 2]);
});

it('finds the span of a late result in a state that a snapshot gave', async () => {
  const store = await freshStore(sqlite);
  const writer = await startInstance(store, { workers: 0, eventsBetweenSnapshots: 1 });
  await writer.chat('chat').call('putConversation', { settings });
  await writer.chat('chat').append([request, ...toolCalls(1, 7)]);
  const { summaries } = await writer.chat('chat').call('compact', { wait: true });
  const { revision } = await writer.chat('chat').call('getConversation');
  await writer.stop();
  expect(await store.snapshots.revision((await store.directory.find(defaultTenant, 'chat'))!.events)).toBe(
    revision,
  );

  const chat = (await startInstance(store, { workers: 0 })).chat('chat');
  const { invalidated } = await chat.append([result('c3', 'Once more.')]);
  expect(invalidated).toEqual(idsOf(summaries.slice(1, 3)));
});
