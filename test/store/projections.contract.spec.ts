import { describe, expect, it } from 'vitest';
import type { CatalogQuery, ConversationStreams, ProjectionChange } from '#store';
import { storeKinds } from '../support/stores.js';
import { freshStore, range } from './fixtures.js';

const epoch = Date.UTC(2026, 0, 1);

function changed({ events, tenant }: ConversationStreams, at: number): ProjectionChange {
  return { kind: 'changed', streamId: events.id, tenant, firstAt: epoch + at, lastAt: epoch + at };
}

describe.each(storeKinds())('projections on $name', (kind) => {
  async function setUp() {
    const store = await freshStore(kind);
    const { directory, projections, dueWork } = store;
    const a = await directory.open('default', 'a');
    const b = await directory.open('default', 'b');
    const foreign = await directory.open('other', 'a');
    let step = 0;
    return {
      ...store,
      a,
      b,
      foreign,
      apply: async (...changes: ProjectionChange[]) =>
        projections.advance(await projections.checkpoint(), String(++step), changes),
      list: (query: Partial<CatalogQuery> = {}) =>
        projections.conversations({ tenant: 'default', limit: 10, ...query }),
      lease: (owner: string, at: number, limit = 10, tenant = 'default') =>
        dueWork.lease({ lane: 'upkeep', tenant, owner, now: epoch + at, leaseMs: 100, limit }),
    };
  }

  it('applies a batch once, however many projectors race for it', async () => {
    const { projections, list, a, b } = await setUp();
    expect(await projections.checkpoint()).toBeUndefined();
    const won = await Promise.all(
      [a, b].map((c) => projections.advance(undefined, c.events.name, [changed(c, 1)])),
    );
    expect(won.filter(Boolean)).toHaveLength(1);
    const winner = won[0] ? a : b;
    expect(await list()).toEqual([winner]);
    expect(await projections.checkpoint()).toBe(winner.events.name);
  });

  it('lists a tenant’s conversations, newest first, by user, time and page', async () => {
    const { directory, apply, list, a, b, foreign } = await setUp();
    const userDigest = directory.digest('default', 'ada');
    await apply(changed(a, 10), changed(b, 20), changed(foreign, 20), changed(a, 30), changed(a, 5));
    await apply({ kind: 'userAssigned', streamId: a.events.id, userDigest });
    expect(await list()).toEqual([b, a]);
    expect(await list({ limit: 1 })).toEqual([b]);
    expect(await list({ beforeStreamId: b.events.id })).toEqual([a]);
    expect(await list({ since: epoch + 30 })).toEqual([a]);
    expect(await list({ until: epoch + 20 })).toEqual([b]);
    expect(await list({ userDigest })).toEqual([a]);
    await apply({ kind: 'userAssigned', streamId: a.events.id, userDigest: null });
    expect(await list({ userDigest })).toEqual([]);
  });

  it('tells which of a user’s conversations have changed since a batch, also after a reset', async () => {
    const { directory, projections, apply, a, b } = await setUp();
    const user = { tenant: 'default', userDigest: directory.digest('default', 'ada') };
    const assigned = ({ events }: ConversationStreams) =>
      ({ kind: 'userAssigned', streamId: events.id, userDigest: user.userDigest }) as const;
    const since = async (afterBatch: number) =>
      (await projections.changesOfUser({ ...user, afterBatch })).map(({ streams }) => streams);
    await apply(changed(a, 1), assigned(a), changed(b, 1), assigned(b));
    const [{ batch }] = await projections.changesOfUser({ ...user, afterBatch: -1 });
    expect([await since(batch), await projections.countOfUser(user)]).toEqual([[], 2]);
    await apply(changed(b, 2));
    expect(await since(batch)).toEqual([b]);

    await projections.reset();
    await apply(changed(a, 1), assigned(a));
    expect([await since(batch + 1), await projections.countOfUser(user)]).toEqual([[a], 1]);
  });

  it('finds conversations by their tag and by a memory that they used, within a tenant', async () => {
    const { projections, apply, a, foreign } = await setUp();
    for (const { events, tenant } of [a, foreign]) {
      const streamId = events.id;
      await apply({ kind: 'started', streamId, tenant, tag: '7' });
      for (const receipt of [4, 9])
        await apply({ kind: 'memoryUsed', streamId, memoryId: 'mem_1_2_0', receipt });
    }
    expect(await projections.conversationsTagged('default', '7')).toEqual([a]);
    expect(await projections.conversationsUsingMemory('default', 'mem_1_2_0')).toEqual([
      { streams: a, firstReceipt: 4 },
    ]);
  });

  it('merges the runs of receipts that carried a summary', async () => {
    const { projections, apply, a } = await setUp();
    const streamId = a.events.id;
    const carried = (summary: number, first: number, last: number) =>
      ({ kind: 'summariesUsed', streamId, summaries: [summary], first, last }) as const;
    await apply(carried(7, 1, 2), carried(7, 3, 3), carried(7, 8, 9), carried(8, 2, 5), carried(9, 6, 7));
    await apply(carried(7, 10, 10), carried(7, 10, 10));
    const runs = async (...summaries: number[]) =>
      (await projections.promptsUsingSummaries(streamId, summaries)).map(
        ({ first, last }) => `${first}-${last}`,
      );
    expect(await runs(7)).toEqual(['1-3', '8-10']);
    expect(await runs(7, 8)).toEqual(['1-5', '8-10']);
    expect(await runs(7, 8, 9)).toEqual(['1-10']);
    expect(await runs()).toEqual([]);

    await apply({ ...carried(7, 11, 12), summaries: [7, 9, 10] });
    expect([await runs(7), await runs(8), await runs(9), await runs(10)]).toEqual([
      ['1-3', '8-12'],
      ['2-5'],
      ['6-7', '11-12'],
      ['11-12'],
    ]);
  });

  it('forgets a deleted conversation, and everything on a reset', async () => {
    const { projections, snapshots, dueWork, apply, list, a, b } = await setUp();
    const carried = {
      kind: 'summariesUsed',
      streamId: a.events.id,
      summaries: [1],
      first: 1,
      last: 1,
    } as const;
    await apply(changed(a, 1), changed(b, 1), carried, { kind: 'deleted', streamId: a.events.id });
    expect(await list()).toEqual([b]);
    expect(await projections.promptsUsingSummaries(a.events.id, [1])).toEqual([]);
    expect(await dueWork.backlog(epoch + 1)).toBe(1);

    await snapshots.save(b.events, {
      baseRevision: 0,
      revision: 1,
      pages: new Map([['p', Buffer.alloc(1)]]),
    });
    const resets = await projections.resets();
    await projections.reset();
    await projections.reset();
    expect(await projections.resets()).toBe(resets + 2);
    expect(await list()).toEqual([]);
    expect(await dueWork.backlog(epoch + 1)).toBe(0);
    expect(await snapshots.load(b.events)).toBeUndefined();
    expect(await projections.checkpoint()).toBeUndefined();
  });

  it('leases the longest due first, to one worker, until the lease runs out', async () => {
    const { dueWork, apply, lease, a, b } = await setUp();
    await apply(changed(a, 2), changed(b, 1));
    const [first] = await lease('one', 10, 1);
    expect(first?.streams).toEqual(b);
    expect((await lease('two', 10)).map(({ streams }) => streams)).toEqual([a]);
    expect(await dueWork.renew(first!, epoch + 200)).toBe(true);
    expect((await lease('two', 150)).map(({ streams }) => streams)).toEqual([a]);
    expect((await lease('two', 200)).map(({ streams }) => streams)).toEqual([b]);
    expect(await dueWork.renew(first!, epoch + 900)).toBe(false);
    await dueWork.release(first!, { decidedAt: epoch });
    expect(await lease('three', 201)).toEqual([]);
    expect(await dueWork.backlog(epoch + 201)).toBe(2);
  });

  it('gives no conversation to two of many racing workers', async () => {
    const { directory, apply, lease } = await setUp();
    const all = await Promise.all(range(1, 30).map((n) => directory.open('default', `chat-${n}`)));
    await apply(...all.map((streams) => changed(streams, 1)));
    const leases = await Promise.all(range(1, 8).map((n) => lease(`worker-${n}`, 1, 5)));
    const ids = [...leases.flat(), ...(await lease('last', 1, 30))].map(({ streams }) => streams.events.id);
    expect(ids.sort((x, y) => x - y)).toEqual(all.map(({ events }) => events.id).sort((x, y) => x - y));
    expect(Math.max(...leases.map((held) => held.length))).toBe(5);
  });

  it('keeps work that came in during a lease, behind work that has waited longer', async () => {
    const { dueWork, apply, lease, a, b } = await setUp();
    await apply(changed(a, 1), changed(b, 2));
    const [held] = await lease('one', 10, 1);
    await apply(changed(a, 11));
    await dueWork.release(held!, { decidedAt: epoch });
    expect((await lease('one', 12)).map(({ streams }) => streams)).toEqual([b, a]);
  });

  it('leases a conversation in each lane apart, and counts it once in the backlog', async () => {
    const { dueWork, apply, lease, a } = await setUp();
    await apply(changed(a, 1));
    await dueWork.schedule('model', a, { dueAt: epoch + 50, decidedAt: epoch });
    await dueWork.schedule('model', a, { dueAt: epoch + 90, decidedAt: epoch });
    const inModelLane = (at: number) =>
      dueWork.lease({
        lane: 'model',
        tenant: 'default',
        owner: 'two',
        now: epoch + at,
        leaseMs: 100,
        limit: 10,
      });
    expect(await inModelLane(49)).toEqual([]);
    expect(await inModelLane(50)).toMatchObject([{ lane: 'model', streams: a }]);
    expect(await lease('one', 50)).toMatchObject([{ lane: 'upkeep', streams: a }]);
    expect(await dueWork.backlog(epoch + 50)).toBe(1);

    await apply({ kind: 'deleted', streamId: a.events.id });
    expect(await dueWork.backlog(epoch + 50)).toBe(0);
  });

  it.each([3, 300])('finds and leases a tenant’s work behind %i of another’s', async (count) => {
    const { directory, dueWork, apply, foreign } = await setUp();
    const busy = await Promise.all(range(1, count).map((n) => directory.open('busy', `chat-${n}`)));
    const [resting, leased] = [await directory.open('resting', 'a'), await directory.open('leased', 'a')];
    await apply(...busy.map((streams) => changed(streams, 1)), changed(foreign, 2));
    await apply(changed(resting, 11), changed(leased, 1));
    const terms = { lane: 'upkeep', owner: 'one', now: epoch + 10, leaseMs: 100 } as const;
    await dueWork.claim(leased, terms);
    expect((await dueWork.tenantsDue('upkeep', terms.now)).toSorted()).toEqual(['busy', 'other']);
    expect(await dueWork.tenantsDue('model', terms.now)).toEqual([]);
    expect(await dueWork.lease({ ...terms, tenant: 'other', limit: 5 })).toMatchObject([
      { streams: foreign },
    ]);
  });

  it('finds the due times and the leases that a clock has left in the future', async () => {
    const { dueWork, apply, lease, a, b, foreign } = await setUp();
    await apply(changed(a, 1), changed(b, 2));
    const [first, second] = await lease('one', 10);
    await dueWork.release(first!, { dueAt: epoch + 9000, decidedAt: epoch + 10 });
    await dueWork.release(second!, { dueAt: epoch + 9000, decidedAt: epoch + 8000, memo: 'Noted.' });
    await dueWork.wakeDecidedAfter(epoch + 100, { now: epoch + 20, limit: 10 });
    expect(await lease('two', 20)).toMatchObject([{ streams: b, memo: 'Noted.' }]);

    const held = await dueWork.claim(foreign, {
      lane: 'model',
      owner: 'one',
      now: epoch + 8000,
      leaseMs: 100,
    });
    expect(await dueWork.leasesBeyond(epoch + 200)).toEqual([{ lease: held, until: epoch + 8100 }]);
  });

  it('rests after a release until the time given, a change, or a wake of the tenant', async () => {
    const { dueWork, apply, lease, a, b, foreign } = await setUp();
    await apply(changed(a, 1), changed(b, 2), changed(foreign, 3));
    for (const held of [...(await lease('one', 10)), ...(await lease('one', 10, 10, 'other'))]) {
      const dueAt = held.streams.events.id === a.events.id ? epoch + 500 : undefined;
      await dueWork.release(held, { dueAt, decidedAt: epoch });
    }
    expect([await dueWork.backlog(epoch + 499), await dueWork.backlog(epoch + 500)]).toEqual([0, 1]);
    await dueWork.wakeTenant('other');
    await apply(changed(a, 20));
    expect((await lease('one', 20)).map(({ streams }) => streams)).toEqual([a]);
    expect((await lease('one', 20, 10, 'other')).map(({ streams }) => streams)).toEqual([foreign]);
  });
});
