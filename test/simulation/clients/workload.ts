import type { World } from '../world/world.js';
import { redactInstructions, redactText, redactTurns, redactUser, remove, removeUser } from './erasures.js';
import { fork } from './forks.js';
import {
  assertMemory,
  browseUser,
  correctMemory,
  explainMemory,
  forgetMemory,
  listMemories,
  markMemory,
} from './memories.js';
import { prompt, replay } from './prompts.js';
import { browse, listConversations, readState } from './reads.js';
import { type Action, send } from './request.js';
import { compact, invalidate, publishOwn, repair, upgrade } from './summaries.js';
import { sweep } from './sweeps.js';
import { append, edit, editPart, instruct, pin, resend, rewind, rewindToMessage, unpin } from './turns.js';
import { reassign, switchDefault, switchMemory } from './users.js';
import { borrowAndWithdraw } from './withdrawals.js';

const weights = new Map<Action, number>([
  [append, 20],
  [prompt, 20],
  [readState, 10],
  [edit, 6],
  [repair, 6],
  [replay, 5],
  [browse, 5],
  [listConversations, 2],
  [publishOwn, 4],
  [resend, 4],
  [compact, 4],
  [invalidate, 3],
  [redactTurns, 3],
  [redactText, 3],
  [rewind, 3],
  [editPart, 3],
  [rewindToMessage, 2],
  [pin, 2],
  [redactInstructions, 1],
  [unpin, 1],
  [instruct, 1],
  [upgrade, 1],
  [sweep, 1],
  [remove, 0.6],
  [removeUser, 0.3],
]);

/** These replace or add to the above, in a seed whose users have several conversations. */
const userWeights = new Map<Action, number>([
  [append, 12],
  [prompt, 20],
  [readState, 2],
  [repair, 1],
  [browse, 1],
  [listMemories, 6],
  [browseUser, 4],
  [explainMemory, 2],
  [assertMemory, 4],
  [correctMemory, 3],
  [markMemory, 3],
  [forgetMemory, 5],
  [switchMemory, 3],
  [switchDefault, 1],
  [reassign, 3],
  [redactUser, 3],
  [remove, 1.5],
  [removeUser, 1],
]);

/** The same for a seed with forks. */
const forkWeights = new Map<Action, number>([
  [fork, 14],
  [redactTurns, 7],
  [redactText, 7],
  [redactUser, 3],
  [remove, 1.5],
  [removeUser, 1],
]);

/** Each seed leaves some actions out and favours others, which reaches states that an even mix rarely does. */
function mixOf({ random, conditions }: World) {
  const offered = new Map([
    ...weights,
    ...(conditions.hasUsers ? userWeights : []),
    ...(conditions.hasForks ? forkWeights : []),
  ]);
  return Array.from(offered, ([action, weight]) => ({
    action,
    weight: [append, prompt, fork].includes(action) ? weight : weight * random.oneOf(0, 1, 1, 3),
  }));
}

/** These carry a client's copy of one conversation, which would mean nothing in the next under the same id. */
const carriesCopy = [resend, publishOwn, editPart];
const deletes = [remove, removeUser];

const withdrawalShare = 0.25;

export async function runClients(world: World) {
  const { random, scheduler, conditions, ledger } = world;
  const mix = mixOf(world);
  const running: Action[] = [];
  let left = conditions.requests;

  async function act() {
    const address = random.any(world.addresses)!;
    const seen = ledger.latest(address);
    const mayDelete = !carriesCopy.some((rival) => running.includes(rival));
    if (conditions.hasUsers && seen.exists && mayDelete && random.chance(withdrawalShare))
      return whileRunning(remove, () => borrowAndWithdraw(world, seen));
    const action = seen.exists || random.chance(0.1) ? random.weighted(mix).action : append;
    const rivals = deletes.includes(action) ? carriesCopy : carriesCopy.includes(action) ? deletes : [];
    const isBarred = rivals.some((rival) => running.includes(rival)) || (rivals === deletes && !seen.exists);
    const request = isBarred ? undefined : action(world, seen);
    if (!request) return;
    await whileRunning(action, async () => {
      // What it saw grows stale before it asks.
      await scheduler.sleep(random.between(0, 80));
      await send(world, address, request);
    });
  }

  async function whileRunning(action: Action, run: () => Promise<void>) {
    running.push(action);
    await run();
    running.splice(running.indexOf(action), 1);
  }

  // Each of a user's conversations has something to lend from the start.
  if (conditions.hasUsers)
    await Promise.all(
      conditions.addresses.map((address) => send(world, address, append(world, ledger.latest(address)))),
    );
  await Promise.all(
    Array.from({ length: conditions.clients }, async () => {
      while (left-- > 0) {
        await world.disturb();
        await act();
        await scheduler.sleep(random.between(0, 100));
      }
    }),
  );
  // A new conversation must be listed at once, though its events lie behind those of an older one.
  const first = conditions.addresses[0]!;
  for (const address of [first, { ...first, conversationId: 'last' }])
    await send(world, address, append(world, ledger.latest(address)));
  await send(world, first, listConversations(world, ledger.latest(first)));
}
