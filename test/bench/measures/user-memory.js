// Prompts that draw on a user's other conversations. The text is always seeded, to set how many memories it has.
import { seededChat } from '../support/seeded-text.js';
import { chatOn, startTurnlog } from '../support/servers.js';
import { copyOf, throughServer } from '../support/stores.js';
import { alternate, inParallel, mapValues, median, timed } from '../support/timing.js';

const fewChats = 10;
const [pastTurns, goingTurns] = [10, 300];
/** The share of the user's messages that open with a lasting statement about them. */
const personalShare = 0.25;

const textOf = (seed) => seededChat(seed, { personalShare });

async function startChat(server, userId, name, text) {
  const id = `${userId}-${name}`;
  await server.call('PUT', `/v1/conversations/${id}`, { userId, settings: { userMemory: true } });
  return chatOn(server, id, text);
}

/** A user with so many short conversations, all summarized and indexed. Gives their messages. */
async function fillUser(server, userId, count) {
  const text = textOf(count);
  const histories = Array.from({ length: count }, () => text.turns(pastTurns));
  await inParallel(count, 8, async (index) => {
    const chat = await startChat(server, userId, index);
    await chat.append(histories[index]);
    await chat.compact();
  });
  return histories.flat();
}

/**
 * The users `few` and `many` each have their past conversations, one that is going, and one that has just been opened.
 * The conversation `single` has all the text of the larger user, and belongs to nobody.
 */
function usersStore(bench) {
  const fill = async (server) => {
    const going = textOf(0).turns(goingTurns);
    const pasts = {};
    for (const [userId, count] of Object.entries({ few: fewChats, many: bench.sizes.userChats })) {
      pasts[userId] = await fillUser(server, userId, count);
      for (const [name, messages] of Object.entries({ going, opened: [textOf(1).question()] })) {
        const chat = await startChat(server, userId, name);
        await chat.append(messages);
        await chat.compact();
      }
    }
    const [single, messages] = [chatOn(server, 'single'), [...pasts.many, ...going]];
    for (let from = 0; from < messages.length; from += 2000)
      await single.append(messages.slice(from, from + 2000));
    await single.compact();
  };
  return copyOf(bench, 'users', throughServer(bench, fill));
}

/** A prompt that drew nothing from the user's other conversations would be fast, and prove nothing. */
function expectPart({ receipt }, kind) {
  if (!receipt.parts.some((part) => part.kind === kind && part.conversationId))
    throw new Error(`The prompt has no part of the kind "${kind}" from another conversation.`);
}

/** The median time of a context in each of the named conversations, on a server that has been warmed up. */
async function contextTimes(bench, server, ids, { recall }) {
  const { rounds, stepsPerRound, warmUpSteps } = bench.sizes;
  const stepOn = (chat) => async () => {
    const [question, answer] = chat.text.turns(1);
    await chat.append([question]);
    const ms = await timed(() => chat.context({ query: recall ? question.content : undefined }));
    await chat.append([answer]);
    return ms;
  };
  await fillUser(server, 'warm-up', fewChats);
  const warmUp = stepOn(await startChat(server, 'warm-up', 'going', textOf(5)));
  for (let step = 0; step < warmUpSteps; step++) await warmUp();
  const cases = mapValues(ids, (id) => stepOn(chatOn(server, id, textOf(2))));
  return mapValues(await alternate(cases, rounds * stepsPerRound, stepsPerRound), median);
}

/** A prompt with no query for each user: in a going conversation, and as the first of a new one. */
export async function userPrompt(bench) {
  const server = await startTurnlog(bench, await usersStore(bench));
  const ids = { few: 'few-going', many: 'many-going' };
  const going = await contextTimes(bench, server, ids, { recall: false });
  for (const id of Object.values(ids)) expectPart(await chatOn(server, id).context(), 'memory');
  const first = await firstPrompts(bench, server);
  await server.stop();
  return { going, first };
}

/** New conversations soon make a small user larger, so each round has another. Its first prompt warms its caches. */
async function firstPrompts(bench, server) {
  const promptsPerRound = 6;
  const times = { few: [], many: [] };
  const text = textOf(3);
  for (let round = 0; round < 2 * bench.sizes.rounds; round++) {
    await fillUser(server, `few${round}`, fewChats);
    for (let number = 0; number < promptsPerRound; number++) {
      const [question, answer] = text.turns(1);
      for (const [name, userId] of Object.entries({ few: `few${round}`, many: 'many' })) {
        const chat = await startChat(server, userId, `new-${round}-${number}`);
        const ms = await timed(async () =>
          expectPart(await chat.context({ append: { messages: [question] } }), 'memory'),
        );
        if (number > 0) times[name].push(ms);
        await chat.append([answer]);
      }
    }
  }
  return mapValues(times, median);
}

/** A prompt with a query in one long conversation, and for the user who has the same text in many. No query repeats. */
export async function userRecall(bench) {
  const server = await startTurnlog(bench, await usersStore(bench));
  const times = await contextTimes(bench, server, { single: 'single', many: 'many-going' }, { recall: true });
  const query = textOf(bench.sizes.userChats).turns(1)[1].content;
  expectPart(await chatOn(server, 'many-going').context({ query }), 'recalled');
  await server.stop();
  return times;
}

/** The first prompt of a server that has just started. It is not recorded, so every restart finds the same store. */
export async function userRestart(bench) {
  const database = await usersStore(bench);
  const query = textOf(4).question().content;
  const afterRestart = (id, fields) => async () => {
    const server = await startTurnlog(bench, database);
    const ms = await timed(() => chatOn(server, id).context({ ...fields, record: false }));
    await server.stop();
    return ms;
  };
  const cases = {
    few: afterRestart('few-opened'),
    many: afterRestart('many-opened'),
    singleQuery: afterRestart('single', { query }),
    manyQuery: afterRestart('many-going', { query }),
  };
  return mapValues(await alternate(cases, bench.sizes.fewRounds, 0), median);
}
