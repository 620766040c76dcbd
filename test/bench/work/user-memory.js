import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { conversation } from '../corpus.js';
import { budget, chatOn, startTurnlog } from '../servers.js';
import { chatSteps, inParallel, median, timed } from '../timing.js';

const conversationCounts = { few: 10, many: 1000 };
const [pastTurns, goingTurns] = [10, 300];
/** The share of the user's messages that open with a lasting statement about them. */
const personalShare = 0.25;

const textOf = (seed) => conversation(seed, { personalShare });
const databaseIn = (folder) => join(folder, 'turnlog.db');

async function startChat(server, userId, name, options) {
  const id = `${userId}-${name}`;
  await server.call('PUT', `/v1/conversations/${id}`, { userId, settings: { userMemory: true } });
  return chatOn(server, id, { personalShare, ...options });
}

/** A user with so many short conversations, all summarized and indexed. Gives their messages. */
async function fillUser(server, userId, count) {
  const text = textOf(count);
  const histories = Array.from({ length: count }, () => text.turns(pastTurns));
  await inParallel(count, 8, async (index) => {
    const chat = await startChat(server, userId, index);
    await chat.append(histories[index]);
    await chat.post('compact', { wait: true });
  });
  return histories.flat();
}

async function countMemories(server, userId) {
  let count = 0;
  for (let cursor = ''; cursor !== undefined;) {
    const page = await server.call('GET', `/v1/users/${userId}/memories?limit=1000${cursor}`);
    count += page.memories.length;
    cursor = page.nextCursor && `&cursor=${encodeURIComponent(page.nextCursor)}`;
  }
  return count;
}

/**
 * One store for the measures below. Each user has their past conversations, one that is going, and one that has just
 * been opened. The conversation `single` has all the text of the larger user, and belongs to nobody.
 */
export async function fillUsers({ scratch }) {
  const server = await startTurnlog(databaseIn(scratch('users')));
  const going = textOf(0).turns(goingTurns);
  const [pasts, memories] = [{}, {}];
  for (const [userId, count] of Object.entries(conversationCounts)) {
    pasts[userId] = await fillUser(server, userId, count);
    for (const [name, messages] of Object.entries({ going, opened: [textOf(1).question()] })) {
      const chat = await startChat(server, userId, name);
      await chat.append(messages);
      await chat.post('compact', { wait: true });
    }
    memories[userId] = await countMemories(server, userId);
  }
  const [single, messages] = [chatOn(server, 'single'), [...pasts.many, ...going]];
  for (let from = 0; from < messages.length; from += 2000)
    await single.append(messages.slice(from, from + 2000));
  await single.post('compact', { wait: true });
  await server.stop();
  console.error(`The users have ${memories.few} and ${memories.many} memories.`);
}

/** Each measure adds to the users' text, so it works on a copy of the store. */
async function startOnCopy({ scratch }, name, { recall = false } = {}) {
  cpSync(scratch('users'), scratch(name), { recursive: true });
  const server = await startTurnlog(databaseIn(scratch(name)));
  // A server that has just started is still compiling its hot paths.
  await fillUser(server, 'warm-up', conversationCounts.few);
  await chatSteps([await startChat(server, 'warm-up', 'going', { recall })], 400);
  return server;
}

/** A prompt that drew nothing from the user's other conversations would be fast, and prove nothing. */
function expectPart({ receipt }, kind) {
  if (!receipt.parts.some((part) => part.kind === kind && part.conversationId))
    throw new Error(`The prompt has no part of the kind "${kind}" from another conversation.`);
}

/** A prompt with no query for each user: in a going conversation, and as the first of a new one. */
export async function userPrompt(plan) {
  const server = await startOnCopy(plan, 'user-prompt');
  const chats = ['few', 'many'].map((userId) =>
    chatOn(server, `${userId}-going`, { seed: 2, personalShare }),
  );
  const going = (await chatSteps(chats, plan.steps)).map(({ context }) => context.p50);
  for (const chat of chats) expectPart(await chat.context(), 'memory');
  const first = await firstPrompts(server);
  await server.stop();
  return { going, first };
}

/** New conversations soon make a small user larger, so each round has another. Its first prompt warms its caches. */
async function firstPrompts(server) {
  const [rounds, promptsPerRound] = [20, 6];
  const times = [[], []];
  const text = textOf(3);
  for (let round = 0; round < rounds; round++) {
    await fillUser(server, `few${round}`, conversationCounts.few);
    for (let number = 0; number < promptsPerRound; number++) {
      const [question, answer] = text.turns(1);
      for (const [index, userId] of [`few${round}`, 'many'].entries()) {
        const chat = await startChat(server, userId, `new-${round}-${number}`);
        const ms = await timed(async () =>
          expectPart(await chat.post('context', { budget, append: { messages: [question] } }), 'memory'),
        );
        if (number > 0) times[index].push(ms);
        await chat.append([answer]);
      }
    }
  }
  return times.map(median);
}

/** A prompt with a query in one long conversation, and for the user who has the same text in 1,000. No query repeats. */
export async function userRecall(plan) {
  const server = await startOnCopy(plan, 'user-recall', { recall: true });
  const chats = ['single', 'many-going'].map((id) =>
    chatOn(server, id, { seed: 2, personalShare, recall: true }),
  );
  const times = (await chatSteps(chats, plan.steps)).map(({ context }) => context.p50);
  expectPart(await chats[1].context(textOf(conversationCounts.many).turns(1)[1].content), 'recalled');
  await server.stop();
  return times;
}

/** The first prompt of a server that has just started. It is not recorded, so every restart finds the same store. */
export async function userRestart({ scratch }) {
  const text = textOf(4);
  const kinds = [
    { id: 'few-opened', recall: false },
    { id: 'many-opened', recall: false },
    { id: 'single', recall: true },
    { id: 'many-going', recall: true },
  ];
  const times = kinds.map(() => []);
  for (let round = 0; round < 5; round++) {
    const query = text.question().content;
    for (const [index, { id, recall }] of kinds.entries()) {
      const server = await startTurnlog(databaseIn(scratch('users')));
      const request = { budget, query: recall ? query : undefined, record: false };
      times[index].push(await timed(() => chatOn(server, id).post('context', request)));
      await server.stop();
    }
  }
  const medians = times.map(median);
  return { noQuery: medians.slice(0, 2), query: medians.slice(2) };
}
