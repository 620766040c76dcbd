import { expect, it } from 'vitest';
import { assistant, exchanges, patiently, reason, type Story, user } from '../story.js';

const rule = 'Production needs approval.';

export function summariesAndRepair({ call, chatWith, expectRefused }: Story) {
  it('finds a rule that a summary lost, and repairs it', async () => {
    const [conversationId, chat] = ['repair', chatWith('repair')];
    await chat('putConversation', { settings: { autoSummarize: false, keepTurns: 2 } });
    const { historyRevision } = await chat('appendMessages', {
      messages: [user(`Deploy to staging. ${rule}`), assistant('OK.'), ...exchanges(11)],
    });
    const lossy = {
      firstTurn: 1,
      lastTurn: 8,
      sourceHistoryRevision: historyRevision,
      text: 'The user wants a deployment.',
      summarizerVersion: 'mine',
    };
    const { summaryId } = await chat('publishSummary', lossy);
    const inputs = [{ summaryId, summaryRevision: 1 }];
    const dependent = await chat('publishSummary', { ...lossy, lastTurn: 10, inputs });
    await chat('buildContext', { budget: 700 });

    expect((await chat('drift')).lost).toContainEqual({
      summaryId,
      quote: expect.stringContaining(rule),
      turn: 1,
    });
    expect(await chat('explain', { text: rule })).toMatchObject({
      cause: 'summary_dropped',
      sourceTurns: [1],
      sentence: rule,
      basis: { budget: 700, notReproduced: [] },
    });
    const repair = await chat('repairSummary', { summaryId, reason, mustInclude: [rule], wait: true });
    expect(repair).toMatchObject({
      status: 'succeeded',
      affectedPrompts: 1,
      invalidated: [summaryId, dependent.summaryId],
    });
    expect(JSON.stringify((await chat('buildContext', { budget: 700 })).messages)).toContain(rule);

    const { repairId } = repair;
    await expectRefused('retryRepair', { conversationId, repairId }, { code: 'revision_conflict' });
    expect(await chat('getRepair', { repairId })).toEqual(repair);
    expect((await chat('listRepairs')).repairs).toEqual([repair]);
    expect(await chat('getSummary', { summaryId })).toMatchObject({
      summaryRevision: 2,
      revisions: { length: 2 },
      dependents: [dependent.summaryId],
    });
    expect(await chat('runCases')).toMatchObject({ ok: true, results: [{ repairId, passed: true }] });
    expect((await chat('listCases')).cases).toMatchObject([{ repairId, mustInclude: [rule] }]);
    expect(await chat('retireCase', { repairId })).toEqual({ repairId });

    expect(
      (await chat('invalidateSummary', { summaryId, reason, expectedSummaryRevision: 2 })).invalidated,
    ).toHaveLength(2);
    expect((await chat('rebuildSummary', { summaryId, reason, wait: true })).rebuilt).toEqual([
      { summaryId, summaryRevision: 3 },
    ]);
    expect((await chat('listSummaries', { status: 'invalid' })).summaries).toMatchObject([
      { summaryId: dependent.summaryId },
    ]);

    await chat('editTurn', { turn: 11, messages: [user('Box ten.'), assistant('Noted.')] });
    await expectRefused(
      'publishSummary',
      { conversationId, ...lossy, firstTurn: 11, lastTurn: 11 },
      { code: 'source_changed' },
    );
  });

  it('summarizes on request', async () => {
    const chat = chatWith('long');
    await chat('appendMessages', { messages: exchanges(30) });
    const { summaries, done } = await chat('compact', { wait: true });
    const { current, summarizers } = await call('listSummarizers');
    expect([done, summaries[0].summarizerVersion]).toEqual([true, current]);
    expect(summarizers).toMatchObject([{ summarizerVersion: current, definition: expect.any(Object) }]);
    expect(await chat('upgradeSummaries', { wait: true })).toEqual({
      summarizerVersion: current,
      summaryIds: [],
      done: true,
    });
  });
}

/** It comes late in the story, since the chapters before it count failures and deletions. */
export function failedRepair({ chatWith }: Story) {
  it('retries a failed repair with its checks', async () => {
    const chat = chatWith('retry');
    await chat('putConversation', { settings: { leafTurns: 2, rollUpInputs: 2 } });
    await chat('appendMessages', { messages: [user(rule), assistant('OK.'), ...exchanges(4)] });
    const [leaf, ...others] = (await chat('compact', { wait: true })).summaries;
    // Every summary names who said its quotes, so no attempt can pass. An invalid input cuts the attempts short.
    const checks = { mustInclude: [rule], mustNotInclude: ['User'] };
    const { repairId } = await chat('repairSummary', {
      summaryId: others.at(-1).summaryId,
      reason,
      ...checks,
    });
    await chat('invalidateSummary', { summaryId: leaf.summaryId, reason });
    await expect.poll(async () => (await chat('getRepair', { repairId })).status, patiently).toBe('failed');

    const retry = await chat('retryRepair', { repairId, expectedSummaryRevision: 1 });
    expect(retry).toMatchObject({ ...checks, invalidated: expect.arrayContaining([leaf.summaryId]) });
    expect((await chat('getRepair', { repairId })).followedBy).toBe(retry.repairId);
    await chat('deleteConversation');
  });
}
