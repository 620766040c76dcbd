import type { World } from '../world/world.js';
import { redactInstructions, redactText, redactTurns, remove, removeUser } from './erasures.js';
import { prompt, replay } from './prompts.js';
import { browse, listConversations, readState } from './reads.js';
import { type Action, send } from './request.js';
import { compact, invalidate, publishOwn, repair, upgrade } from './summaries.js';
import { append, edit, editPart, instruct, pin, resend, rewind, rewindToMessage, unpin } from './turns.js';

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
  [remove, 0.6],
  [removeUser, 0.3],
]);

/** Each seed leaves some actions out and favours others, which reaches states that an even mix rarely does. */
function mixOf({ random }: World) {
  return Array.from(weights, ([action, weight]) => ({
    action,
    weight: action === append || action === prompt ? weight : weight * random.oneOf(0, 1, 1, 3),
  }));
}

/** These carry a client's copy of one conversation, which would mean nothing in the next under the same id. */
const carriesCopy = [resend, publishOwn, editPart];
const deletes = [remove, removeUser];

export async function runClients(world: World) {
  const { random, scheduler, conditions, ledger } = world;
  const mix = mixOf(world);
  const running: Action[] = [];
  let left = conditions.requests;

  async function act() {
    const conversationId = random.any(conditions.conversationIds)!;
    const seen = ledger.latest(conversationId);
    const action = seen.exists || random.chance(0.1) ? random.weighted(mix).action : append;
    const rivals = deletes.includes(action) ? carriesCopy : carriesCopy.includes(action) ? deletes : [];
    const isBarred = rivals.some((rival) => running.includes(rival)) || (rivals === deletes && !seen.exists);
    const request = isBarred ? undefined : action(world, seen);
    if (!request) return;
    running.push(action);
    // What it saw grows stale before it asks.
    await scheduler.sleep(random.between(0, 80));
    await send(world, conversationId, request);
    running.splice(running.indexOf(action), 1);
  }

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
  for (const conversationId of ['first', 'last'])
    await send(world, conversationId, append(world, ledger.latest(conversationId)));
  await send(world, 'last', listConversations(world));
}
