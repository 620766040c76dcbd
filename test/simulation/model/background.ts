import assert from 'node:assert/strict';
import type { World } from '../world/world.js';
import { eraseTurns } from './erasing.js';
import type { Summary, Version, WriteTime } from './version.js';
import { isSecret, isWordOf, wordsIn } from './words.js';

/** An event as it was committed. */
export interface Seen {
  readonly revision: number;
  readonly type: string;
  readonly at: number;
  readonly data: any;
  readonly content: string;
}

/** The model does not say when background work is done, only that what is done was allowed. */
export function applyBackground(world: World, version: Version, events: readonly Seen[]) {
  for (const event of events) {
    const { type, data } = event;
    if (type === 'SummaryPublished') {
      const { revisions } = publish(version, event);
      const read = world.ledger.readBy.get(revisions.at(-1)!.word)!.filter((word) => !isSecret(word));
      assert.deepEqual(
        new Set(read),
        new Set(sourcesOf(version, event).flatMap(({ word }) => word || [])),
        'A summary was published from sources that had changed.',
      );
    }
    // A fork's copies of what a sweep took out of its source meanwhile.
    if (type === 'SummariesInvalidated' && data.sweepId)
      version.mark('invalid', ({ id }) => data.summaryIds.includes(id), { isHeld: true });
    if (type === 'ContentErased') expire(world, version, event);
    if (type === 'RepairEnded' && data.status !== 'succeeded') {
      const repaired = version.chat.repairs.get(data.repairId)!;
      for (const summary of version.above(({ id }) => repaired.includes(id))) {
        version.summaries.set(summary.id, { ...summary, isHeld: true });
      }
    }
  }
}

function targetOf(version: Version, { revision, data }: Seen) {
  const { summaryId: id = revision, firstTurn, lastTurn, span } = data;
  const inputs = data.inputs.map(({ summaryId }: any) => summaryId);
  return version.summaries.get(id) ?? { id, firstTurn, lastTurn, span, inputs, revisions: [] };
}

/** The messages and inputs that the summary stands on at this commit. */
function sourcesOf(version: Version, event: Seen) {
  const target = targetOf(version, event);
  // A span summary that has lost its sources no longer stands in for any message.
  const isUsed = (id: number) =>
    !version.summaries.get(id)!.span || event.data.inputs.some(({ summaryId }: any) => summaryId === id);
  const reader = { ...target, inputs: target.inputs.filter(isUsed) };
  const texts = version.messages.filter((text) => !text.isErased && version.readsText(reader, text));
  const inputs = event.data.inputs.map(({ summaryId, summaryRevision }: any) => {
    const { status, revisions } = version.summaries.get(summaryId)!;
    assert(status !== 'invalid', 'A summary was built on an invalid one.');
    assert.equal(summaryRevision, revisions.length, 'A summary was built on an old revision.');
    return revisions.at(-1)!;
  }) as Summary['revisions'];
  return [...texts.map((text) => ({ word: text.word, knows: new Set([text]) })), ...inputs];
}

export function publish(version: Version, event: Seen): Summary {
  const target = targetOf(version, event);
  const digest = {
    word: wordsIn(JSON.parse(event.content).text).findLast((word) => isWordOf('summary', word))!,
    knows: new Set(sourcesOf(version, event).flatMap(({ knows }) => [...knows])),
    json: event.content,
    summarizerVersion: event.data.summarizerVersion,
  };
  const summary: Summary = {
    ...target,
    revisions: [...target.revisions, digest],
    status: 'valid',
    isHeld: false,
  };
  version.summaries.set(summary.id, summary);
  return summary;
}

/** By the recorded times, or else in truth. Only a second wrong clock can make a turn seem older than both. */
function hasAge({ scheduler, conditions, clockJumps }: World, written: WriteTime, at: number, ageMs: number) {
  const actualAgeMs = scheduler.now - written.actual + 2 * conditions.maxSkewMs;
  // One clock that is behind dates the turn's first sighting, and to a second one the turn still lies in the future.
  const [, secondErrorMs = 0] = clockJumps.map(({ ms }) => Math.min(ms, 0)).sort((a, b) => a - b);
  const seemsAhead = written.recorded > scheduler.now + secondErrorMs;
  const isUnknowable = clockJumps.length > 1 && seemsAhead && ageMs < Infinity;
  return at - written.recorded >= ageMs || actualAgeMs >= ageMs || isUnknowable;
}

function expire(world: World, version: Version, { at, data }: Seen) {
  const { conditions } = world;
  const { maxTurns, maxAgeSeconds = Infinity, keepSummaries } = conditions.settings.retention ?? {};
  const turns = (data.turns as [number, number][]).flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
  const oldestKept = (maxTurns && version.readableTurns.at(-maxTurns)) ?? 0;
  for (const turn of turns) {
    const isOld = hasAge(world, version.writtenAt.get(turn)!, at, 1000 * maxAgeSeconds);
    assert(isOld || turn < oldestKept, `Turn ${turn} expired early.`);
  }
  eraseTurns(version, turns, keepSummaries ? 'all' : 'pins');
}
