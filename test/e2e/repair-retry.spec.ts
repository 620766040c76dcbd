import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { ScriptedModel } from '../support/scripted-model.js';
import { TestServer } from '../support/server.js';
import { faultyChain, handle, idsOf, promptText, rule, user } from './fixtures.js';

const reason = 'It lost the rule.';
const checks = { mustInclude: [rule], mustNotInclude: ['wants a deployment'] };
const down = { status: 503, message: 'The model is down.' };

// A repair takes some seconds of backoff to fail, so all of them fail side by side, once.
describe('a failed repair', () => {
  const names = [
    'retried',
    'renewed',
    'dropped',
    'contradicted',
    'with text',
    'dependent',
    'rebuild',
    'edited',
  ] as const;
  const failed = {} as Record<
    (typeof names)[number],
    { chat: ConversationHandle; repairId: string; ids: [string, string, string] }
  >;
  let model: ScriptedModel;
  let server: TestServer;

  beforeAll(async () => {
    model = (await ScriptedModel.start()).always(down);
    server = await TestServer.start({ env: model.variables });
    await Promise.all(
      names.map(async (name) => {
        const chat = handle(() => server, name);
        const ids = idsOf(await faultyChain(chat)) as [string, string, string];
        const text = name === 'with text' || name === 'dependent' ? `Mine. ${rule}` : undefined;
        const start = name === 'rebuild' ? 'rebuildSummary' : 'repairSummary';
        const { repairId, status } = await chat[start]({
          summaryId: ids[0],
          reason,
          ...checks,
          text,
          wait: true,
        });
        if (status !== 'failed') throw new Error(`The repair of "${name}" is ${status}.`);
        failed[name] = { chat, repairId, ids };
      }),
    );
    await server.restart();
  });
  beforeEach(() => void model.always('works'));
  afterAll(async () => {
    await server.close();
    await model.close();
  });

  it('promises no attempt, and is retried once with the same checks', async () => {
    const { chat, repairId, ids } = failed.retried;
    expect((await chat.getConversation()).failures).toMatchObject([{ willRetry: false, repairId }]);

    const request = { repairId, wait: true, idempotencyKey: 'once' };
    const retry = await chat.retryRepair(request);
    expect(retry).toMatchObject({ status: 'succeeded', reason, ...checks, invalidated: ids });
    expect(await promptText(chat)).toContain(rule);
    expect((await chat.getConversation()).failures).toEqual([]);
    expect((await chat.listCases()).cases).toMatchObject([{ repairId: retry.repairId, ...checks }]);

    expect(await chat.retryRepair(request)).toMatchObject({ repairId: retry.repairId });
    await expect(chat.retryRepair({ repairId })).rejects.toMatchObject({
      code: 'revision_conflict',
      message: expect.stringContaining(retry.repairId),
    });
    expect((await chat.listRepairs()).repairs).toMatchObject([{ followedBy: retry.repairId }, {}]);
  });

  it('is unlike a running one, whose failure promises an attempt', async () => {
    model.always({ ...down, headers: { 'retry-after': '600' } });
    const chat = handle(() => server, 'running');
    const [{ summaryId }] = await faultyChain(chat);
    const { repairId } = await chat.repairSummary({ summaryId, reason, wait: true });
    const [failure] = (await chat.getConversation()).failures;
    expect([failure?.willRetry, failure?.repairId]).toEqual([true, undefined]);
    await expect(chat.retryRepair({ repairId })).rejects.toThrow('status of this one is running');
  });

  it('hands its checks to a new repair, and only once', async () => {
    const { chat, ids } = failed.renewed;
    const again = { summaryId: ids[0], reason, wait: true };
    await expect(chat.repairSummary({ ...again, text: 'Nothing.' })).rejects.toThrow('keepChecks');
    const repair = await chat.repairSummary({
      ...again,
      mustInclude: ['Deploy to staging.'],
      mustNotInclude: [],
    });
    expect(repair).toMatchObject({
      ...checks,
      status: 'succeeded',
      mustInclude: ['Deploy to staging.', rule],
    });

    await chat.retireCase({ repairId: repair.repairId });
    expect(await chat.repairSummary(again)).toMatchObject({ mustInclude: [], mustNotInclude: [] });
  });

  it('loses its checks to keepChecks: false, as a standing case does', async () => {
    const { chat, ids } = failed.dropped;
    const again = { summaryId: ids[0], reason, wait: true, keepChecks: false };
    const second = await chat.repairSummary({ ...again, mustInclude: ['Deploy to staging.'] });
    expect(second).toMatchObject({ mustInclude: ['Deploy to staging.'], mustNotInclude: [] });
    const third = await chat.repairSummary({ ...again, mustNotInclude: ['staging'], text: 'Nothing.' });
    expect(third.status).toBe('succeeded');
    expect((await chat.listCases()).cases).toMatchObject([{ repairId: third.repairId }]);
  });

  it('gives way where a new repair contradicts it', async () => {
    const { chat, ids } = failed.contradicted;
    expect(
      await chat.repairSummary({ summaryId: ids[0], reason, mustNotInclude: ['APPROVAL'], wait: true }),
    ).toMatchObject({
      status: 'succeeded',
      mustInclude: [],
      mustNotInclude: ['APPROVAL', 'wants a deployment'],
    });
  });

  it("is taken up where it stopped, so an operator's text stays", async () => {
    const { chat, repairId, ids } = failed['with text'];
    const retry = await chat.retryRepair({ repairId, wait: true });
    expect([retry.status, idsOf(retry.rebuilt)]).toEqual(['succeeded', ids.slice(1)]);
    expect(await chat.getSummary({ summaryId: ids[0] })).toMatchObject({
      status: 'valid',
      text: `Mine. ${rule}`,
    });
    expect((await chat.getSummary({ summaryId: ids[2] })).text).toContain(rule);
  });

  it('hands its quotes to a repair of a dependent that it left invalid', async () => {
    const { chat, ids } = failed.dependent;
    expect(await chat.repairSummary({ summaryId: ids[1], reason, wait: true })).toMatchObject({
      status: 'succeeded',
      mustInclude: [rule],
      mustNotInclude: [],
    });
  });

  it('stays a rebuild if it was one', async () => {
    const { chat, repairId, ids } = failed.rebuild;
    expect(idsOf((await chat.retryRepair({ repairId, wait: true })).rebuilt)).toEqual([ids[0]]);
  });

  it('no longer requires a quote that has been edited away', async () => {
    const { chat, repairId } = failed.edited;
    await chat.editTurn({ turn: 1, messages: [user('Deploy anywhere.')] });
    expect(await chat.retryRepair({ repairId, wait: true })).toMatchObject({
      status: 'succeeded',
      mustInclude: [],
    });
  });
});
