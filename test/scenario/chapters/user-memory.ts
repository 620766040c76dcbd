import { expect, it, vi } from 'vitest';
import { assistant, patiently, reason, type Story, user } from '../story.js';

const allergy = 'I am allergic to peanuts.';
const settings = { userMemory: true, memoryTokens: 300, budget: 2000 };

export function userMemoryAndForks({ call, chatWith, expectRefused }: Story) {
  const userId = 'carol';
  const memories = async (fields = {}) => (await call('listMemories', { userId, ...fields })).memories;

  it('carries a memory into another conversation, and redacts it from both', async () => {
    const [lunch, dinner] = [chatWith('lunch'), chatWith('dinner')];
    for (const chat of [lunch, dinner])
      expect((await chat('putConversation', { userId, settings })).settings).toMatchObject(settings);
    const { messageIds } = await lunch('appendMessages', { messages: [user(allergy), assistant('Noted.')] });
    const [memory] = await memories();
    const { memoryId } = memory;
    const source = { conversationId: 'lunch', turn: 1, messageId: messageIds[0] };
    expect(memory).toMatchObject({ text: allergy, status: 'current', ...source });

    const { messages, receipt } = await dinner('buildContext', {
      append: { messages: [user('Any ideas?')] },
    });
    const { receiptId, recordedAt } = receipt;
    expect(JSON.stringify(messages)).toContain(allergy);
    expect(receipt.parts[0]).toMatchObject({
      kind: 'memory',
      memoryId,
      conversationId: 'lunch',
      firstTurn: 1,
    });
    expect(await dinner('explain', { text: 'peanuts' })).toMatchObject({
      cause: 'in_prompt',
      memoryId,
      conversationId: 'lunch',
    });
    expect((await call('listMemoryReceipts', { userId, memoryId })).receipts).toEqual([
      { conversationId: 'dinner', receiptId, recordedAt },
    ]);

    expect(await call('redactUser', { userId, reason, text: 'PEANUTS', loose: true })).toMatchObject({
      conversations: [{ conversationId: 'lunch', redactedTurns: [1] }],
      erased: { messages: 1 },
    });
    const replay = await dinner('getReceipt', { receiptId });
    expect(replay.exact).toBe(false);
    expect(JSON.stringify([replay, await dinner('buildContext'), await memories()])).not.toContain('peanuts');
  });

  it('forks a conversation, which then goes its own way', async () => {
    const [trunk, branch] = [chatWith('trunk'), chatWith('branch')];
    const { messageIds } = await trunk('appendMessages', {
      messages: [user('One?'), assistant('Yes.'), user('Two?'), assistant('No.')],
    });
    expect(await trunk('forkConversation', { forkId: 'branch', toTurn: 1 })).toMatchObject({
      conversationId: 'branch',
      lastTurn: 1,
      forkedFrom: { conversationId: 'trunk', turn: 1 },
    });
    expect(await trunk('forkConversation', { forkId: 'twig', toMessageId: messageIds[2] })).toMatchObject({
      forkedFrom: { turn: 2, messageId: messageIds[2] },
    });
    expect(await branch('appendMessages', { messages: [user('Three?')] })).toMatchObject({ lastTurn: 2 });
    expect((await trunk('listTurns', { from: 2 })).turns[0].messages[0].message).toEqual(user('Two?'));
    expect(await branch('verify')).toMatchObject({ ok: true });
  });

  it('asserts, corrects and forgets memories, and moves their log as an archive', async () => {
    const dave = { userId: 'dave' };
    const first = { ...dave, text: 'I live in Oslo.', idempotencyKey: 'move' };
    const oslo = await call('addMemory', first);
    expect(await call('addMemory', first)).toEqual(oslo);
    await expectRefused('addMemory', { ...first, text: 'Other.' }, { code: 'idempotency_conflict' });
    const lyon = await call('addMemory', { ...dave, text: 'I live in Lyon.', supersedes: oslo.memoryId });
    expect(await memories({ ...dave, status: 'superseded' })).toMatchObject([
      { text: oslo.text, supersededBy: lyon.memoryId },
    ]);

    const { memoryId } = await call('addMemory', { ...dave, text: 'I keep bees.' });
    const forget = { ...dave, memoryId, idempotencyKey: 'bees' };
    for (const _attempt of [1, 2]) expect(await call('forgetMemory', forget)).toEqual({ memoryId });
    const kept = await memories(dave);
    expect(kept.map(({ text }: any) => text)).toEqual([lyon.text, oslo.text]);
    const exported = await call('exportUser', dave);
    expect(exported.memories).toEqual(kept);
    expect(exported.memoryEvents.at(-1).type).toBe('MemoryForgotten');

    const lines = await call('exportMemories', dave);
    const { erasureId } = await call('deleteUser', dave);
    await vi.waitFor(async () => {
      expect(await call('getErasure', { erasureId })).toMatchObject({ status: 'succeeded' });
    }, patiently);
    expect(await memories(dave)).toEqual([]);
    await expectRefused('importMemories', { userId: 'erin', lines }, { code: 'invalid_request' });
    expect(await call('importMemories', { ...dave, lines })).toMatchObject({ ok: true });
    expect(await memories(dave)).toEqual(kept);
  });
}
