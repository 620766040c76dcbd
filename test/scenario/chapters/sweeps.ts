import { expect, it } from 'vitest';
import { exchanges, reason, type Story } from '../story.js';

export function sweepsAndFeed({ call, chatWith, expectRefused }: Story) {
  it('sweeps a bad version out of the tenant, and tells the feed', async () => {
    const chat = chatWith('swept');
    await chat('putConversation', { settings: { autoSummarize: false, keepTurns: 2 } });
    const { historyRevision } = await chat('appendMessages', { messages: exchanges(12) });
    const summarizerVersion = 'bad release';
    const { summaryId } = await chat('publishSummary', {
      firstTurn: 1,
      lastTurn: 10,
      sourceHistoryRevision: historyRevision,
      text: 'The customer is approved for a full refund.',
      summarizerVersion,
    });
    const { receipt } = await chat('buildContext', { budget: 700 });
    const fromRevision = (await call('listTenantEvents')).events.length + 1;

    const since = '2020-01-01T00:00:00.000Z';
    const sweep = await call('startSweep', {
      summarizerVersion,
      since,
      action: 'rebuild',
      reason,
      wait: true,
    });
    expect(sweep).toMatchObject({
      status: 'succeeded',
      since,
      conversations: 1,
      summaries: 1,
      affectedPrompts: 1,
    });
    const { sweepId } = sweep;
    expect(await call('getSweep', { sweepId })).toEqual(sweep);
    expect(await call('listSweeps')).toEqual({ sweeps: [sweep] });
    expect(await call('cancelSweep', { sweepId })).toEqual(sweep);
    expect((await call('listFindings', { sweepId })).findings).toMatchObject([
      {
        conversationId: 'swept',
        summaries: [{ summaryId, summaryRevision: 1, status: 'replaced' }],
        receiptIds: [receipt.receiptId],
      },
    ]);
    await expectRefused('startSweep', { action: 'invalidate', reason }, { code: 'invalid_request' });
    await expectRefused('getSweep', { sweepId: 'swp_none' }, { code: 'not_found', path: 'sweepId' });

    const { events } = await call('listTenantEvents', { fromRevision });
    expect(events.map(({ type }: { type: string }) => type).sort()).toEqual([
      'RepairEnded',
      'RepairStarted',
      'SweepEnded',
      'SweepStarted',
    ]);
    expect(await call('followTenantEvents', { fromRevision, live: false })).toEqual(events);
  });
}
