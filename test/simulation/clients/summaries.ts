import assert from 'node:assert/strict';
import { publish } from '../model/background.js';
import { spans, type Version } from '../model/version.js';
import type { Action, Request } from './request.js';
import { bulkRow } from './turns.js';

/** A client's own summary: of any range, and on any inputs, so that lineages overlap and cross. */
export const publishOwn: Action = ({ random, ledger }, seen) => {
  const firstTurn = random.any(seen.readableTurns);
  if (!firstTurn) return undefined;
  const lastTurn = Math.min(firstTurn + random.between(0, 5), seen.latestTurn);
  const valid = [...seen.summaries.values()].filter(({ status }) => status !== 'invalid');
  const inputs = valid.filter(() => random.chance(1 / (valid.length + 1)));
  const target = { firstTurn, lastTurn, inputs: inputs.map(({ id }) => id) };
  const ownIn = (version: Version) =>
    version.messages.filter((text) => text.erasedAt > version.at && version.readsText(target, text));
  const read = ownIn(seen);
  return {
    operation: 'publishSummary',
    fields: {
      ...target,
      inputs: inputs.map(({ id, revisions }) => ({
        summaryId: seen.publicId('sum', id),
        summaryRevision: revisions.length,
      })),
      sourceHistoryRevision: seen.historyRevision,
      text: `They spoke of ${random.any(read)?.word ?? 'it'}. ${ledger.words.next('summary')}`,
      summarizerVersion: 'client',
    },
    isKeyed: true,
    refusals(version) {
      const now = ownIn(version);
      const isSame = now.length === read.length && now.every((text, place) => text === read[place]);
      return [!isSame && 'source_changed'];
    },
    mayFailWith: ['source_changed'],
    effect: (version, [event]) => publish(version, event!),
  };
};

function naming(seen: Version): Pick<Request, 'isKeyed' | 'refusals'> {
  return { isKeyed: true, refusals: ({ chat }) => [chat !== seen.chat && 'not_found'] };
}

export const invalidate: Action = ({ random }, seen) => {
  const summary = random.any([...seen.summaries.values()]);
  if (!summary) return undefined;
  const isNamed = ({ id }: { id: number }) => id === summary.id;
  return {
    ...naming(seen),
    operation: 'invalidateSummary',
    fields: { summaryId: seen.publicId('sum', summary.id), reason: 'It is wrong.' },
    effect: (version) => version.mark('invalid', isNamed, { isHeld: true }),
    check({ invalidated }, { committed }) {
      const expected = committed!.above(isNamed).map(({ id }) => seen.publicId('sum', id));
      assert.deepEqual(invalidated, expected, 'The invalidation did not reach every dependent.');
    },
  };
};

export const repair: Action = ({ random, ledger, scheduler }, seen) => {
  const summary = random.any([...seen.summaries.values()]);
  if (!summary) return undefined;
  const isNamed = ({ id }: { id: number }) => id === summary.id;
  const quotable = seen.messages.filter(
    (text) =>
      (summary.span ? seen.isInSpan(summary, text) : spans(summary, text.turn!)) &&
      text.sent.role === (summary.span ? 'tool' : 'user') &&
      text.readAt(scheduler.step) === text.json,
  );
  const mustInclude = random.chance(0.6)
    ? random.any(quotable)?.sent.content?.replaceAll(bulkRow, '')
    : undefined;
  const text = random.chance(0.2)
    ? `${mustInclude ?? 'Nothing.'} ${ledger.words.next('summary')}`
    : undefined;
  const cascades = random.chance(0.75);
  return {
    ...naming(seen),
    operation: cascades ? 'repairSummary' : 'rebuildSummary',
    fields: {
      summaryId: seen.publicId('sum', summary.id),
      reason: `It lost ${mustInclude ?? 'something'}`,
      mustInclude: mustInclude ? [mustInclude] : undefined,
      text,
      wait: random.chance(0.3),
    },
    mayFailWith: [
      'revision_conflict',
      'source_changed',
      ...(mustInclude || text ? ['invalid_request' as const] : []),
    ],
    effect(version, [started, replaced]) {
      // It may start from an input that lost the quote, or that was already invalid.
      const origins = cascades && !text ? version.below(summary.id) : [summary.id];
      version.chat.repairs.set(started!.revision, origins);
      version.mark('doubtful', ({ id }) => origins.includes(id));
      version.mark('invalid', isNamed, { isHeld: !cascades });
      if (replaced) publish(version, replaced);
    },
    check({ status, rebuilt }) {
      const isRebuilt = rebuilt.some(({ summaryId }: any) => summaryId === seen.publicId('sum', summary.id));
      assert(status !== 'succeeded' || isRebuilt, 'A repair succeeded and rebuilt nothing.');
    },
  };
};

const background = { effect: () => {}, isIdle: () => true };

export const compact: Action = ({ random }) => ({
  ...background,
  operation: 'compact',
  fields: { wait: random.chance(0.5) },
});

export const upgrade: Action = () => ({ ...background, operation: 'upgradeSummaries', fields: {} });
