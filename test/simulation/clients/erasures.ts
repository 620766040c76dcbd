import assert from 'node:assert/strict';
import { eraseAll, eraseTurns, maskSecret } from '../model/erasing.js';
import type { Chat } from '../model/version.js';
import { isWordOf, secrets } from '../model/words.js';
import type { World } from '../world/world.js';
import type { Action } from './request.js';

/** Promise 6 in the store itself: no key is left to any event that holds one of these words. */
export async function expectKeysGone({ store }: World, chat: Chat, isErased: (word: string) => boolean) {
  const holding = chat.sealed.filter(({ words }) => words.some(isErased));
  for (const { streamId, revision, words } of holding) {
    const keys = await store.keys.read({ id: streamId, name: '' }, [revision]);
    assert.equal(keys.size, 0, `Event ${streamId}/${revision} can still be opened: ${words.join(' ')}`);
  }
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
      // What was stored before it was sent: in the conversation, or with a recorded prompt.
      const earlier = chat.sealed.filter(({ at }) => at <= start).flatMap(({ words }) => words);
      const words = new Set(earlier.filter((word) => word.startsWith(secret)));
      await expectKeysGone(world, chat, (word) => words.has(word));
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

export const removeUser: Action = (_world, seen) => ({
  operation: 'deleteUser',
  fields: { userId: `owner of ${seen.chat.conversationId}` },
  creates: true,
  isIdle: () => true,
  effect: eraseAll,
  check({ status }, { versions: [atStart] }) {
    if (status !== 'succeeded' || atStart!.userId === undefined) return;
    assert(atStart!.chat.latest.isDeleted, "A user's conversation outlived their erasure.");
  },
});
