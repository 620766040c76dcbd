// Appends, contexts and chat steps of Turnlog and Mastra, and the floor under them.
import { smallBudget, startEmptyRoute } from '../support/servers.js';
import { nextTurns } from '../support/steps.js';
import { allLengths, emptyStore, mainLength, spareText, wholeMessages } from '../support/stores.js';
import { startEmbedded, startMastra, startOverHttp, startSubject, stopAll } from '../support/systems.js';
import { alternate, mapValues, mean, spread, timed } from '../support/timing.js';
import { tokensIn, tokensPerTurn } from '../support/tokens.js';

const largeBudget = 100_000;
/** Turnlog and Mastra's token budget both drop history in large steps, so a prompt is seldom quite full. */
const fillRange = [0.5, 1.15];
const fullSynchronous = 2;

/** Mastra's two ways to limit the history. The count is of the messages that just fill the budget in this text. */
export function mastraLimits(history, chat, budget) {
  const turnTokens = tokensPerTurn(history.next(chat).turns(1000));
  return {
    mastraTokens: { maxTokens: budget },
    mastraCount: { lastMessages: 2 * Math.floor(budget / turnTokens) },
  };
}

/** A process that has just started is still compiling its hot paths. */
async function warmUp(bench, system, steps, { recall = false, budget = smallBudget } = {}) {
  const text = spareText(bench);
  await system.append('warm-up', text.turns(200));
  await system.steps(nextTurns('warm-up', text, steps), { budget });
  if (recall) await system.steps(nextTurns('warm-up', text, steps / 2), { budget, recall });
  await system.settle();
}

/**
 * A round of steps in one conversation. The round ends only when the system's background
 * work has, so that this work is counted in its CPU time and falls into no other system's round.
 */
function roundOn(system, id, text, { steps, skippedTurns, ...fields }) {
  return async (more) => {
    const request = { ...fields, ...more };
    if (skippedTurns > 0) {
      await system.append(id, text.turns(skippedTurns));
      await system.settle();
      // This prompt pays for the turns that had no prompt of their own.
      await system.steps(nextTurns(id, text, 1), request);
    }
    const turns = nextTurns(id, text, steps);
    const before = system.cpuMs();
    const { times, promptLengths, lastPrompt } = await system.steps(turns, request);
    await system.settle();
    const cpuMs = (system.cpuMs() - before) / steps;
    const tokens = (tokensIn(lastPrompt) * mean(promptLengths)) / promptLengths.at(-1);
    return { times, cpuMs, tokens, messageTokens: tokensIn(lastPrompt) / lastPrompt.length };
  };
}

/**
 * The cases of `alternate` for one conversation. Turnlog's prompt is often well under the budget, so Mastra by count
 * is asked for only as many messages as give it the tokens that Turnlog's prompts had in the same round.
 */
function casesOf(rounds, firstMessageTokens) {
  let [tokens, messageTokens] = [0, firstMessageTokens];
  return {
    ...mapValues(rounds, (round) => () => round()),
    async embedded() {
      const result = await rounds.embedded();
      tokens = result.tokens;
      return result;
    },
    async mastraCount() {
      const result = await rounds.mastraCount({ count: Math.round(tokens / messageTokens) });
      messageTokens = result.messageTokens;
      return result;
    },
  };
}

function figuresOf(rounds, budget, name) {
  const tokens = mean(rounds.map((round) => round.tokens));
  if (tokens < fillRange[0] * budget || tokens > fillRange[1] * budget)
    throw new Error(`The prompts of ${name} have ${Math.round(tokens)} tokens, for a budget of ${budget}.`);
  return {
    ...mapValues(rounds[0].times, (_, work) => spread(rounds.flatMap(({ times }) => times[work]))),
    cpuMs: mean(rounds.map((round) => round.cpuMs)),
    tokens,
  };
}

/** Each system on its own copy of the histories. */
async function startSystems(bench, history, limits) {
  const systems = {
    embedded: await startEmbedded(bench, await history.turnlog()),
    http: await startOverHttp(bench, await history.turnlog()),
  };
  for (const [name, limit] of Object.entries(limits)) {
    const mastra = (systems[name] = await startMastra(bench, await history.mastra(), limit));
    if ((await mastra.call('synchronous')) !== fullSynchronous)
      throw new Error('Mastra does not wait for the disk.');
    await mastra.call('create', 'warm-up');
  }
  return systems;
}

const isTurnlog = (name) => ['embedded', 'http'].includes(name);

/** Gives the figures by system and then in the order of `chats`, and the results of the cases in `beside`. */
async function compare(bench, history, { budget, chats = history.chats, recall = false, beside = {} }) {
  const { rounds, stepsPerRound, warmUpSteps } = bench.sizes;
  // Mastra takes long over a large prompt.
  const steps = budget === smallBudget ? stepsPerRound : stepsPerRound / 2;
  const limits = mastraLimits(history, chats.at(-1), budget);
  const systems = await startSystems(bench, history, limits);
  for (const [name, system] of Object.entries(systems))
    await warmUp(bench, system, warmUpSteps, {
      recall: recall && isTurnlog(name),
    });

  // A prompt grows until old turns are dropped. The rounds add a budget's worth of turns, so they see every size.
  const turnsPerBudget = limits.mastraCount.lastMessages / 2;
  const skippedTurns = Math.max(0, Math.ceil(turnsPerBudget / rounds) - steps);
  const cases = { ...beside };
  for (const chat of chats) {
    const own = mapValues(systems, (system, name) =>
      roundOn(system, chat.id, history.next(chat), {
        budget,
        steps,
        skippedTurns,
        recall: recall && isTurnlog(name),
      }),
    );
    for (const [name, run] of Object.entries(casesOf(own, budget / turnsPerBudget / 2)))
      cases[`${name} ${chat.id}`] = run;
  }
  // A long history merges its search index over its first queries.
  const results = await alternate(cases, rounds, recall ? Math.ceil(rounds / 2) : 1);
  await stopAll(systems);
  return {
    budget,
    lengths: chats.map(({ turns }) => turns),
    turnTokens: budget / turnsPerBudget,
    ...mapValues(systems, (_, name) =>
      chats.map(({ id }) => figuresOf(results[`${name} ${id}`], budget, name)),
    ),
    ...mapValues(beside, (_, name) => spread(results[name].flat())),
  };
}

/** Every length at the small budget, with the two parts of the floor in the same rounds. */
export async function latency(bench) {
  const empty = await startEmptyRoute(bench);
  const sqlite = await startSubject(bench, 'bare-commit', { database: emptyStore(bench) });
  const messages = spareText(bench).turns(2 * bench.sizes.stepsPerRound);
  const emptyRoute = async () => {
    const times = [];
    for (const message of messages)
      times.push(await timed(() => empty.call('POST', '/', { messages: [message] })));
    return times;
  };
  const bareCommit = () =>
    sqlite.call(
      'commit',
      messages.map(({ content }) => content),
    );
  for (let calls = 0; calls < 3 * bench.sizes.warmUpSteps; calls += messages.length) await emptyRoute();
  const figures = await compare(bench, allLengths(bench), {
    budget: smallBudget,
    beside: { emptyRoute, bareCommit },
  });
  await stopAll([empty, sqlite]);
  return figures;
}

export const largePrompt = (bench) => compare(bench, mainLength(bench), { budget: largeBudget });

export const longMessages = (bench) => compare(bench, wholeMessages(bench), { budget: smallBudget });

export const longMessagesLargePrompt = (bench) =>
  compare(bench, wholeMessages(bench), { budget: largeBudget });

/** Turnlog searches the longest history for each question. Mastra does not. */
export function recall(bench) {
  const history = allLengths(bench);
  return compare(bench, history, { budget: smallBudget, chats: history.chats.slice(-1), recall: true });
}

export async function langchain(bench) {
  const { sampleMs, turns: longest } = bench.sizes;
  const subject = await startSubject(bench, 'langchain', { database: emptyStore(bench), sampleMs });
  const figures = [];
  for (const { id, turns, start } of allLengths(bench).chats.filter((chat) => chat.turns <= longest))
    figures.push(await subject.call('measure', id, bench.text.short(start).turns(turns), smallBudget));
  await subject.stop();
  return figures;
}
