import assert from 'node:assert/strict';
import type { Summary, Version } from '../model/version.js';
import type { Action } from './request.js';

const summarizerVersion = 'client';

function restsOnClient(version: Version, id: number) {
  const lineage = version.below(id).flatMap((own) => version.summaries.get(own)!.revisions);
  return lineage.some((revision) => revision.summarizerVersion === summarizerVersion);
}

/** Invalidates the clients' own summaries in the whole tenant. */
export const sweep: Action = (world, { chat: { tenant } }) => {
  const { ledger, scheduler } = world;
  const isClients = ({ revisions }: Summary) => revisions.at(-1)!.summarizerVersion === summarizerVersion;
  const published = ledger.chats
    .filter((chat) => chat.tenant === tenant)
    .flatMap((chat) => [...chat.latest.summaries.values()].filter(isClients).map(({ id }) => ({ chat, id })));
  // Not `isKeyed`: a step that is repeated after a crash may find a newer summary in the same conversation.
  const idempotencyKey = `sweep ${scheduler.step} ${ledger.effects.size}`;
  return {
    operation: 'startSweep',
    fields: { summarizerVersion, action: 'invalidate', reason: 'A bad release.', wait: true, idempotencyKey },
    creates: true,
    isRepeatable: true,
    isIdle: () => true,
    effect(version, [event]) {
      const named: number[] = event!.data.summaryIds;
      assert(
        named.every((id) => restsOnClient(version, id)),
        'A sweep invalidated what it did not match.',
      );
      version.mark('invalid', ({ id }) => named.includes(id), { isHeld: true });
      world.count('a sweep invalidates');
    },
    check({ status }) {
      if (status === 'running') return;
      assert.equal(status, 'succeeded');
      for (const { chat, id } of published.filter((one) => !one.chat.latest.isDeleted)) {
        const summary = chat.latest.summaries.get(id)!;
        assert(summary.status !== 'valid' || !isClients(summary), `A sweep missed summary ${id}.`);
      }
    },
  };
};
