import assert from 'node:assert/strict';
import { eraseAll, eraseTurns, maskSecret } from '../model/erasing.js';
import { streamsOwned } from '../model/lending.js';
import type { Chat } from '../model/version.js';
import { isWordOf, secrets } from '../model/words.js';
import type { World } from '../world/world.js';
import type { Action } from './request.js';
import { userOf } from './users.js';

/** Promise 6 in the store itself: no key is left to any event that holds one of these words. */
export async function expectKeysGone({ store }: World, chat: Chat, isErased: (word: string) => boolean) {
  const holding = chat.sealed.filter(({ words }) => words.some(isErased));
  for (const { streamId, revision, words } of holding) {
    const keys = await store.keys.read({ id: streamId, name: '' }, [revision]);
    assert.equal(keys.size, 0, `Event ${streamId}/${revision} can still be opened: ${words.join(' ')}`);
  }
}

/** Of what was stored before `start`: in the conversation, or with a recorded prompt. */
async function expectSecretGone(world: World, chat: Chat, secret: string, start: number) {
  const earlier = chat.sealed.filter(({ at }) => at <= start).flatMap(({ words }) => words);
  const words = new Set(earlier.filter((word) => word.startsWith(secret)));
  await expectKeysGone(world, chat, (word) => words.has(word));
}

export const redactTurns: Action = (world, seen) => {
  const { random } = world;
  if (seen.issuedTurn === 0) return undefined;
  const turns = [...new Set([1, 2].map(() => random.between(1, seen.issuedTurn)))].slice(
    random.between(-1, 0),
  );
  return {
    operation: 'redact',
    fields: { turns, reason: 'They asked.' },
    refusals: ({ issuedTurn }) => [turns.some((turn) => turn > issuedTurn) && 'not_found'],
    isIdle: () => true,
    effect: (version) => eraseTurns(version, turns, 'nothing'),
    async check(_answer, { versions }) {
      const [{ chat, at }] = versions as [(typeof versions)[0]];
      if (versions.some((version) => version.chat !== chat)) return;
      const texts = chat.texts.filter(({ turn, madeAt }) => turns.includes(turn!) && madeAt <= at);
      const digests = [...versions[0]!.summaries.values()].flatMap(({ revisions }) => revisions);
      const derived = digests.filter(({ knows }) => texts.some((text) => knows.has(text)));
      const words = new Set([...texts, ...derived].map(({ word }) => word));
      await expectKeysGone(world, chat, (word) => words.has(word));
    },
  };
};

/** Turn 0 stands for the stored instructions, and for those that came with a prompt. */
export const redactInstructions: Action = (world) => ({
  operation: 'redact',
  fields: { turns: [0], reason: 'They asked.' },
  mayFailWith: ['not_found'],
  isIdle: () => true,
  effect: (version) => eraseTurns(version, [0], 'nothing'),
  async check(_answer, { start, versions }) {
    const { chat } = versions[0];
    if (versions.some((version) => version.chat !== chat)) return;
    const sent = chat.sealed.filter(({ at }) => at <= start).flatMap(({ words }) => words);
    const stored = chat.texts.filter(({ turn, madeAt }) => turn === 0 && madeAt <= start);
    const words = new Set([
      ...sent.filter((word) => isWordOf('input', word)),
      ...stored.map(({ word }) => word),
    ]);
    await expectKeysGone(world, chat, (word) => words.has(word));
  },
});

export const redactText: Action = (world) => {
  const secret = world.random.oneOf(...secrets);
  return {
    operation: 'redact',
    fields: { text: secret, reason: `They asked about ${secret}.` },
    isIdle: () => true,
    effect: (version) => maskSecret(version, secret),
    async check(_answer, { start, versions }) {
      const { chat } = versions[0]!;
      if (versions.some((version) => version.chat !== chat)) return;
      await expectSecretGone(world, chat, secret, start);
    },
  };
};

export const remove: Action = (world) => ({
  operation: 'deleteConversation',
  fields: {},
  isIdle: ({ isDeleted }) => isDeleted,
  effect: eraseAll,
  async check(_answer, { versions }) {
    const { chat } = versions.find(({ isDeleted }) => isDeleted)!;
    await expectKeysGone(world, chat, (word) => chat.gone.has(word));
  },
});

export const removeUser: Action = (world, seen) => {
  const { ledger, scheduler } = world;
  const user = { tenant: seen.chat.tenant, userId: userOf(world, seen) };
  const askedAt = scheduler.step;
  return {
    operation: 'deleteUser',
    fields: { userId: user.userId },
    creates: true,
    isIdle: () => true,
    effect(version) {
      const wasOwned = streamsOwned(ledger, user, askedAt, 'some').includes(version.chat);
      assert(wasOwned, "A user's erasure took another's conversation.");
      eraseAll(version);
    },
    async check({ status }, { start }) {
      if (status !== 'succeeded') return;
      for (const chat of streamsOwned(ledger, user, start, 'every')) {
        assert(chat.latest.isDeleted, `${chat.conversationId} outlived the erasure of its user.`);
        await expectKeysGone(world, chat, (word) => chat.gone.has(word));
      }
    },
  };
};

export const redactUser: Action = (world, seen) => {
  const { ledger, random } = world;
  const user = { tenant: seen.chat.tenant, userId: userOf(world, seen) };
  const secret = random.oneOf(...secrets);
  const askedAt = world.scheduler.step;
  return {
    operation: 'redactUser',
    fields: { userId: user.userId, text: secret, reason: `They asked about ${secret}.` },
    creates: true,
    isIdle: () => true,
    effect(version) {
      const isReached = streamsOwned(ledger, user, askedAt, 'some').some(
        ({ family }) => family === version.chat.family,
      );
      assert(isReached, "A user's redaction changed another's conversation.");
      maskSecret(version, secret);
    },
    async check(_answer, { start }) {
      for (const chat of streamsOwned(ledger, user, start, 'every'))
        await expectSecretGone(world, chat, secret, start);
    },
  };
};
