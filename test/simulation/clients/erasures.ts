import assert from 'node:assert/strict';
import { unseal } from '../../../libs/memory/src/core/log/seal.js';
import { eraseAll, eraseSharedTurns, eraseTurns, maskSecret, textsWith } from '../model/erasing.js';
import { streamsOwned } from '../model/lending.js';
import { expectNotOutlivingUser } from '../model/forking.js';
import { Shared } from '../model/sharing.js';
import type { Chat } from '../model/chat.js';
import type { Text } from '../model/text.js';
import type { Version } from '../model/version.js';
import { isWordOf, secrets, wordsIn } from '../model/words.js';
import type { World } from '../world/world.js';
import { type Action, firstFit, type Request } from './request.js';
import { userOf } from './users.js';

/** Promise 6 in the store itself: no key is left to any event or index that holds one of these words. */
export async function expectKeysGone({ store }: World, chat: Chat, isErased: (word: string) => boolean) {
  const holding = chat.sealed.filter(({ words }) => words.some(isErased));
  for (const { streamId, revision, words } of holding) {
    const keys = await store.keys.read({ id: streamId, name: '' }, [revision]);
    assert.equal(keys.size, 0, `Event ${streamId}/${revision} can still be opened: ${words.join(' ')}`);
  }
  const erased = holding.flatMap(({ streamId, revision }) => (streamId === chat.streamId ? revision : []));
  for (const { kind, format, number, key, sources } of chat.indexes) {
    const stream = { id: chat.streamId, name: '' };
    const [stored] = await store[kind].read(stream, { format, from: number, to: number });
    if (!stored?.key.equals(key)) continue;
    // Statements are stored as text, and keywords in a form that only their sources give away.
    const words = wordsIn(unseal(stored.sealed, [key])!.plain.toString('latin1'));
    const isTainted = words.some(isErased) || sources.some((revision) => erased.includes(revision));
    assert(!isTainted, `The stored ${kind} of stream ${stream.id} hold erased text.`);
  }
}

/** Of what was stored before `start`: in the conversation, or with a recorded prompt. */
async function expectSecretGone(world: World, chat: Chat, secret: string, start: number) {
  const earlier = chat.sealed.filter(({ at }) => at <= start).flatMap(({ words }) => words);
  const words = new Set(earlier.filter((word) => word.startsWith(secret)));
  await expectKeysGone(world, chat, (word) => words.has(word));
  const texts = chat.texts.filter(({ madeAt }) => madeAt <= start);
  await expectCopiesGone(world, texts, (word) => word.startsWith(secret));
}

/** No conversation of the family keeps a copy of these words of the texts, and no later fork may bring one. */
async function expectCopiesGone(world: World, texts: readonly Text[], isErased = (_word: string) => true) {
  if (texts.length === 0) return;
  const family = world.ledger.familyOf(texts[0]!.chat);
  const words = new Set(texts.flatMap((text) => text.words).filter(isErased));
  for (const word of words) texts[0]!.chat.family.redacted.add(word);
  for (const chat of family.filter((member) => member !== texts[0]!.chat)) {
    if (chat.sealed.some((event) => event.words.some((word) => words.has(word))))
      world.count(`a redaction reaches a ${chat.forkedFrom ? 'fork' : 'source'}`);
    await expectKeysGone(world, chat, (word) => words.has(word));
  }
}

/** What a conversation shares with the one that was asked to redact. Undefined for that one itself. */
function sharedWithAsked({ ledger }: World, { chat }: Version, asked: Chat, askedAt: number) {
  if (chat.isAt(asked)) return undefined;
  const relative = ledger.since(asked, askedAt).find((version) => version.chat.family === chat.family);
  assert(relative, 'A redaction changed a conversation outside its family.');
  return new Shared(chat, [relative.chat]);
}

function turnErasure(world: World, seen: Version, turns: readonly number[]) {
  const askedAt = world.scheduler.step;
  return (version: Version) => {
    const shared = sharedWithAsked(world, version, seen.chat, askedAt);
    if (shared) eraseSharedTurns(version, turns, shared);
    else eraseTurns(version, turns, 'nothing');
  };
}

export const redactTurns: Action = (world, seen) => {
  const { random } = world;
  if (seen.issuedTurn === 0) return undefined;
  const turns = [...new Set([1, 2].map(() => random.between(1, seen.issuedTurn)))].slice(
    random.between(-1, 0),
  );
  return redactionOf(world, seen, turns);
};

export function redactionOf(world: World, seen: Version, turns: readonly number[]): Request {
  return {
    operation: 'redact',
    fields: { turns, reason: 'They asked.' },
    refusals: (version) => [!turns.every((turn) => version.hasHad(turn)) && 'not_found'],
    isIdle: () => true,
    effect: turnErasure(world, seen, turns),
    async check(_answer, { versions }) {
      const [{ chat, at }] = versions as [(typeof versions)[0]];
      if (versions.some((version) => version.chat !== chat)) return;
      const texts = chat.texts.filter(({ turn, madeAt }) => turns.includes(turn!) && madeAt <= at);
      const digests = [...versions[0]!.summaries.values()].flatMap(({ revisions }) => revisions);
      const derived = digests.filter(({ knows }) => texts.some((text) => knows.has(text)));
      const words = new Set([...texts, ...derived].map(({ word }) => word));
      await expectKeysGone(world, chat, (word) => words.has(word));
      await expectCopiesGone(world, texts);
    },
  };
}

/** Turn 0 stands for the stored instructions, and for those that came with a prompt. */
export const redactInstructions: Action = (world, seen) => ({
  operation: 'redact',
  fields: { turns: [0], reason: 'They asked.' },
  mayFailWith: ['not_found'],
  isIdle: () => true,
  effect: turnErasure(world, seen, [0]),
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
    await expectCopiesGone(world, stored);
  },
});

export const redactText: Action = (world, seen) =>
  textRedactionOf(world, seen, world.random.oneOf(...secrets));

export function textRedactionOf(world: World, seen: Version, secret: string): Request {
  const askedAt = world.scheduler.step;
  return {
    operation: 'redact',
    fields: { text: secret, reason: `They asked about ${secret}.` },
    isIdle: () => true,
    effect: (version) => maskSecret(version, secret, sharedWithAsked(world, version, seen.chat, askedAt)),
    async check(_answer, { start, versions }) {
      const { chat } = versions[0]!;
      if (versions.some((version) => version.chat !== chat)) return;
      await expectSecretGone(world, chat, secret, start);
    },
  };
}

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
  const erased: Chat[] = [];
  return {
    operation: 'deleteUser',
    fields: { userId: user.userId },
    creates: true,
    isIdle: () => true,
    effect(version) {
      const wasOwned = streamsOwned(ledger, user, askedAt, 'some').includes(version.chat);
      assert(wasOwned, "A user's erasure took another's conversation.");
      eraseAll(version);
      erased.push(version.chat);
    },
    async check({ status }, { start }) {
      if (status !== 'succeeded') return;
      for (const chat of streamsOwned(ledger, user, start, 'every')) {
        assert(chat.latest.isDeleted, `${chat.conversationId} outlived the erasure of its user.`);
        await expectKeysGone(world, chat, (word) => chat.gone.has(word));
      }
      for (const chat of erased) chat.isErasedWithUser = true;
      for (const chat of ledger.chats) expectNotOutlivingUser(chat);
    },
  };
};

/** Those that hold a `Text`. Others, such as a repair, may be masked too. */
const textEvents = /^(Message|PinAdded|MemoryAsserted)/;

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
    effect(version, events) {
      const { chat } = version;
      const owned = streamsOwned(ledger, user, askedAt, 'some').filter(
        ({ family }) => family === chat.family,
      );
      assert(owned.length > 0, "A user's redaction changed another's conversation.");
      const others = owned.filter((member) => member !== chat);
      const masks = events.filter(
        ({ type, data }) => type === 'ContentMasked' && textEvents.test(chat.typeAt(data.of)),
      );
      // Which of them were the user's when it looked shows only in how much it masks.
      const reaches = [
        ...(owned.includes(chat) ? [undefined] : []),
        ...[others, ...others.map((member) => [member])].map((members) => new Shared(chat, members)),
      ];
      const reach = firstFit(reaches, (shared) => {
        const due = textsWith(version, secret, shared).filter((text) =>
          text.readAt(version.at)?.includes(secret),
        );
        assert.equal(masks.length, due.length, "A user's redaction masked more or less than it should.");
      });
      maskSecret(version, secret, reach);
    },
    async check(_answer, { start }) {
      for (const chat of streamsOwned(ledger, user, start, 'every'))
        await expectSecretGone(world, chat, secret, start);
    },
  };
};
