import assert from 'node:assert/strict';
import { type ConversationState, evolve, initialState } from '#conversation';
import { Ports } from '#memory';
import { Caches } from '../../libs/memory/src/core/caches/caches.js';
import { Conversations } from '../../libs/memory/src/core/conversations/conversations.js';
import { decodeEvent } from '../../libs/memory/src/core/log/event-codec.js';
import { expectKeysGone } from './clients/erasures.js';
import { listMemoriesOf } from './clients/memories.js';
import { promptOf, replayOf } from './clients/prompts.js';
import { readSummaries, readTurns, verify } from './clients/reads.js';
import { type Request, send } from './clients/request.js';
import { appendOf } from './clients/turns.js';
import { changeProfile, userIds } from './clients/users.js';
import { spans, type Summary, type Version } from './model/version.js';
import { wordsIn } from './model/words.js';
import { keepsRetention } from './obstacles.js';
import type { World } from './world/world.js';

/** Longer than any backoff, lease or retention in a run. */
const longestWaitMs = 6 * 60_000;
const maxRounds = 200;

/** With no request to prompt them, the background loops must run out of work. */
export async function comeToRest({ scheduler, store, ledger }: World) {
  const commits = () => ledger.chats.reduce((sum, { versions }) => sum + versions.length, 0);
  for (let round = 0; round < maxRounds; round++) {
    const before = commits();
    scheduler.skip(longestWaitMs);
    await scheduler.sleep(150);
    const { events } = await store.log.follow(await store.projections.checkpoint(), 1);
    const backlog = await store.dueWork.backlog(scheduler.now + longestWaitMs);
    if (round > 0 && commits() === before && events.length + backlog === 0) return;
  }
  assert.fail('Background work never ends.');
}

/** A span summary that an erasure left with no source is never used again, even if an edit refills its turn. */
function hasSourceIn(version: Version, summary: Summary, turn: number) {
  if (!summary.span) return version.reads(summary, turn);
  const wasErased = version.chat.texts.some((text) => text.turn === turn && text.isErased);
  return !wasErased && version.turns.get(turn)!.some((text) => version.isInSpan(summary, text));
}

function expectConverged(world: World, version: Version, listed: any[]) {
  const { settings } = world.conditions;
  const summaries = [...version.summaries.values()];
  const invalid = summaries.filter((_, place) => listed[place].status === 'invalid');
  const waiting = version.above((summary) => summary.isHeld === true && invalid.includes(summary));
  for (const summary of invalid.filter((own) => !waiting.includes(own))) {
    const lineage = version.below(summary.id).map((id) => version.summaries.get(id)!);
    const source = version.readableTurns.find((turn) =>
      lineage.some((own) => hasSourceIn(version, own, turn)),
    );
    assert.equal(source, undefined, `Summary ${summary.id} stays invalid, and could be rebuilt.`);
  }
  const bare = version.readableTurns.filter(
    (turn) => !summaries.some((summary) => !summary.span && spans(summary, turn)),
  );
  const mayBeBare = settings.autoSummarize ? settings.leafTurns + settings.keepTurns : Infinity;
  assert(bare.length <= mayBeBare, `Turns ${bare.join()} were never summarized.`);
  assert(keepsRetention(world, version), 'Turns have outlived their retention.');
}

function rowsOf({
  head,
  transcript,
  calls,
  summaries,
  erasures,
  inputErasures,
  requests,
  ...own
}: ConversationState) {
  const indexes = [transcript, calls, summaries, erasures, inputErasures, requests];
  const tables = [...indexes.map(({ table }) => table), ...Object.values(own)];
  return JSON.stringify([
    head,
    summaries.roots(),
    summaries.rebuildable(),
    [...summaries.topSpans.ascending()],
    ...tables.map((table) => [...table.ascending()]),
  ]);
}

/** The state that each instance has kept up, and the one that a snapshot gives, are the one that the log gives. */
async function expectOneState({ store, instances }: World, { chat }: Version) {
  const streams = (await store.directory.ofStream(chat.streamId))!;
  const folded = initialState();
  for (const stored of await store.log.read(streams.events, { from: 1 })) evolve(folded, decodeEvent(stored));
  assert.deepEqual(folded.head.runningRepairs, [], 'A repair never ends.');
  const ports = new Ports({ store, summarizer: instances[0]!.get(Ports).summarizer });
  const others = [
    await new Conversations(ports, new Caches(ports)).at(streams),
    ...(await Promise.all(instances.map((instance) => instance.get(Conversations).at(streams)))),
  ];
  const expected = rowsOf(folded);
  for (const rows of others.map(({ state }) => rowsOf(state))) {
    if (rows !== expected) assert.deepEqual(JSON.parse(rows), JSON.parse(expected));
  }
}

/** The list of each user's memories is complete, and a new conversation knows those that are current. */
async function expectRemembered(world: World, tenant: string, userId: string) {
  const address = { tenant, conversationId: `new for ${userId}` };
  const listing = listMemoriesOf(world, { tenant, userId });
  let listed: any[] = [];
  await send(world, address, {
    ...listing,
    check(answer, outcome) {
      listing.check!(answer, outcome);
      listed = answer.memories.filter(({ status }: any) => status === 'current');
    },
  });
  if (listed.length === 0) return;
  await send(world, address, changeProfile({ userId, userMemory: true }));
  const question = { role: 'user', content: `What is ${world.ledger.words.next('message')}?` };
  await send(world, address, appendOf([question], userId, { isKeyed: true }));
  const asking = promptOf(world, { budget: 100_000 });
  await send(world, address, {
    ...asking,
    check(answer, outcome) {
      asking.check!(answer, outcome);
      const known = wordsIn(JSON.stringify(answer.messages));
      const lacking = listed.flatMap(({ text }) => wordsIn(text)).filter((word) => !known.includes(word));
      assert.deepEqual(lacking, [], 'A new conversation lacks memories.');
      world.count('a new conversation knows the memories');
    },
  });
}

export async function expectSettled(world: World) {
  for (const log of world.ledger.userLogs) await expectKeysGone(world, log, (word) => log.gone.has(word));
  for (const chat of world.ledger.chats) {
    const version = chat.latest;
    await expectKeysGone(world, chat, (word) => version.isDeleted || chat.gone.has(word));
    if (version.isDeleted) continue;
    const listing = readSummaries();
    const requests: Request[] = [
      readTurns(),
      verify(),
      ...chat.prompts
        .filter(({ borrowed }, place) => place === 0 || borrowed.length > 0)
        .map((recorded) => replayOf(world, version, recorded)),
      {
        ...listing,
        check(answer, outcome) {
          listing.check!(answer, outcome);
          expectConverged(world, version, answer.summaries);
        },
      },
    ];
    await Promise.all(requests.map((request) => send(world, chat, request)));
    await expectOneState(world, version);
  }
  const { hasUsers, tenants } = world.conditions;
  if (!hasUsers) return;
  await Promise.all(
    tenants.flatMap((tenant) => userIds.map((userId) => expectRemembered(world, tenant, userId))),
  );
}
