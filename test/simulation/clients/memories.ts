import assert from 'node:assert/strict';
import {
  correctionsInForce,
  isSourceOf,
  mayBeMemory,
  memoryIdOf,
  mustBeMemory,
  streamsOwned,
  textsLent,
  type User,
} from '../model/lending.js';
import type { Text } from '../model/text.js';
import type { Version } from '../model/version.js';
import { wordsIn } from '../model/words.js';
import type { World } from '../world/world.js';
import { ampleBudget } from './prompts.js';
import type { Action, Request } from './request.js';
import { userOf } from './users.js';

function userAt(world: World, seen: Version): User {
  return { tenant: seen.chat.tenant, userId: userOf(world, seen) };
}

/** One of the user's memories, by preference one that a prompt has held. */
function anyMemory({ ledger, random, scheduler }: World, user: User) {
  const memories = textsLent(ledger, user, scheduler.step, 'every').filter((text) =>
    mustBeMemory(text, scheduler.step),
  );
  const borrowed = ledger.chats.flatMap(({ prompts }) => prompts.at(-1)?.borrowed ?? []);
  return random.any(memories.filter((text) => borrowed.includes(text))) ?? random.any(memories);
}

function expectOwnLog({ ledger }: World, { chat }: Version, { userId }: User) {
  assert(
    ledger.userLogs.includes(chat) && chat.conversationId === userId,
    "It was not put in the user's log.",
  );
}

/** Whether the text has been anything but a memory of the user's since that step. */
function hasLapsed({ ledger }: World, user: User, added: { text: Text; at: number } | undefined) {
  if (!added) return false;
  return added.text.masks.length > 0 || !textsLent(ledger, user, added.at, 'every').includes(added.text);
}

/** Also where an edit has since replaced the forgotten statement, because a reply that repeats it may be left. */
function isInForgottenTurn({ ledger }: World, { chat, turn }: Text) {
  const forgotten = ledger.userLogs.flatMap((log) => log.forgotten.map(({ text }) => text));
  return chat.texts.some((text) => text.turn === turn && forgotten.includes(text.origin));
}

function assertion(world: World, user: User, corrected?: Text): Request {
  const text = world.ledger.words.statement('assertion');
  const askedAt = world.scheduler.step;
  let added: { text: Text; at: number } | undefined;
  return {
    operation: 'addMemory',
    fields: { userId: user.userId, text, supersedes: corrected && memoryIdOf(corrected) },
    creates: true,
    isKeyed: true,
    mayRefuse: () =>
      corrected && hasLapsed(world, user, { text: corrected, at: askedAt }) ? 'not_found' : undefined,
    hasLapsed: () => hasLapsed(world, user, added),
    effect(version) {
      expectOwnLog(world, version, user);
      const by = version.text({ role: 'assertion', content: text }, undefined);
      added = { text: by, at: version.at };
      if (!corrected) return;
      version.chat.corrections.push({ text: corrected.origin, by, at: version.at });
      world.count('MemoryAsserted as a correction');
    },
  };
}

export const assertMemory: Action = (world, seen) => assertion(world, userAt(world, seen));

export const correctMemory: Action = (world, seen) => {
  const user = userAt(world, seen);
  const corrected = anyMemory(world, user);
  return corrected && assertion(world, user, corrected);
};

/** An agent names a message as a memory. One in three that it names are not the user's, and must be refused. */
export const markMemory: Action = (world, seen) => {
  const { random } = world;
  const isUsers = random.chance(2 / 3);
  const quotable = seen.messages.filter(
    (text) =>
      text.word && text.sent.content && text.readAt(seen.at) === text.json && mayBeMemory(text) === isUsers,
  );
  const text = random.any(quotable);
  if (!text) return undefined;
  const user = userAt(world, seen);
  const { userId } = user;
  const askedAt = world.scheduler.step;
  let added: { text: Text; at: number } | undefined;
  return {
    operation: 'addMemory',
    fields: { userId, text: text.sent.content, conversationId: seen.chat.conversationId },
    isKeyed: true,
    mayRefuse: () =>
      !isUsers || hasLapsed(world, user, { text, at: askedAt }) || isInForgottenTurn(world, text)
        ? 'invalid_request'
        : undefined,
    hasLapsed: () => hasLapsed(world, user, added),
    effect(version) {
      const marked = version.messages.find(({ word }) => word === text.word);
      assert(
        marked && !marked.isErased && mayBeMemory(marked),
        'What was marked is not a standing message of the user.',
      );
      added = { text: marked, at: version.at };
      version.chat.marks.push(added);
    },
  };
};

export const forgetMemory: Action = (world, seen) => {
  const user = userAt(world, seen);
  const mention = anyMemory(world, user);
  return mention && forgettingOf(world, user, mention);
};

export function forgettingOf(world: World, user: User, mention: Text): Request {
  const text = mention.origin;
  const askedAt = world.scheduler.step;
  return {
    operation: 'forgetMemory',
    fields: { userId: user.userId, memoryId: memoryIdOf(mention) },
    creates: true,
    isKeyed: true,
    mayRefuse: () => (hasLapsed(world, user, { text: mention, at: askedAt }) ? 'not_found' : undefined),
    isIdle: () =>
      world.ledger.userLogs.some(({ forgotten }) => forgotten.some((entry) => entry.text === text)),
    effect(version) {
      expectOwnLog(world, version, user);
      version.chat.forgotten.push({ text, at: version.at });
    },
  };
}

/** It has every memory that stood from the asking to the answer, and only such as stood at some step between. */
export function listMemoriesOf({ ledger }: World, user: User): Request {
  return {
    operation: 'listMemories',
    fields: { userId: user.userId, limit: 1000 },
    creates: true,
    check({ memories }, { start }) {
      const allowed = textsLent(ledger, user, start, 'some').filter(mayBeMemory);
      const corrections = correctionsInForce(ledger, user, start);
      for (const { memoryId, text, status } of memories) {
        const says = (source: Text) => wordsIn(text).every((word) => source.readAt(start)!.includes(word));
        const source = allowed.find((known) => isSourceOf(memoryId, known) && says(known));
        assert(source, `The list has ${memoryId}, "${text}", which is no memory of this user.`);
        const isCorrected = corrections.some((correction) => correction.text === source.origin);
        assert(
          !isCorrected || status === 'superseded',
          `${memoryId} was corrected, and is listed as current.`,
        );
      }
      const listed = memories.flatMap(({ text }: any) => wordsIn(text));
      for (const text of textsLent(ledger, user, start, 'every'))
        assert(!mustBeMemory(text, start) || listed.includes(text.word), `The memories lack ${text.word}.`);
    },
  };
}

export const listMemories: Action = (world, seen) => listMemoriesOf(world, userAt(world, seen));

/** Like every answer, these must hold no erased word. They also hold none that is only another user's. */
export const browseUser: Action = (world, seen) => {
  const { random, ledger } = world;
  const user = userAt(world, seen);
  const { userId } = user;
  const word = random.any(random.any(ledger.chats)?.texts ?? [])?.word || 'allergic';
  const memory = anyMemory(world, user);
  const askedAt = world.scheduler.step;
  const receipts = memory && {
    operation: 'listMemoryReceipts' as const,
    fields: { userId, memoryId: memoryIdOf(memory) },
    mayRefuse: () => (hasLapsed(world, user, { text: memory, at: askedAt }) ? 'not_found' : undefined),
  };
  const request = random.oneOf<Request>(
    { operation: 'exportUser', fields: { userId } },
    { operation: 'searchUser', fields: { userId, query: `${word} allergic` } },
    receipts ?? { operation: 'exportUser', fields: { userId } },
  );
  return {
    ...request,
    creates: true,
    check(answer, { start }) {
      const owned = streamsOwned(ledger, user, start, 'some');
      const foreign = wordsIn(JSON.stringify(answer)).filter(
        (found) => !owned.some((chat) => chat.hasHeld(found)),
      );
      assert.deepEqual(foreign, [], `${request.operation} gave another user's text.`);
    },
  };
};

export const explainMemory: Action = (world, seen) => {
  const text = anyMemory(world, userAt(world, seen))?.word;
  return text ? { operation: 'explain', fields: { text, budget: ampleBudget } } : undefined;
};
