import assert from 'node:assert/strict';
import { listConversations } from './clients/reads.js';
import { send } from './clients/request.js';
import { append } from './clients/turns.js';
import type { Version } from './model/version.js';
import type { World } from './world/world.js';

/** Longer than the time between two expiries, and than the head start of a summary that outlives its turns. */
const roundMs = 61_000;
const maxRounds = 20;

export function keepsRetention({ conditions }: World, { readableTurns }: Version) {
  const { maxTurns = 0 } = conditions.settings.retention ?? { maxTurns: Infinity };
  return readableTurns.length <= maxTurns;
}

/** Turns must expire, and lists be answered, while no summary comes back and a backup never ends. */
export async function expectRetentionPastObstacles(world: World) {
  const { conditions, ledger, scheduler, hungCalls } = world;
  if (!conditions.settings.retention) return;
  world.note('the summarizer hangs, and a reader opens');
  hungCalls.begin();
  world.readerIsOpen = true;

  const addresses = conditions.addresses.slice(0, 2);
  // The first appends fill slots with calls that hang, and the second ones bring more turns to expire.
  for (const address of [...addresses, ...addresses]) {
    await send(world, address, append(world, ledger.latest(address)));
    await scheduler.sleep(1500);
  }
  for (let round = 0; !ledger.chats.every(({ latest }) => keepsRetention(world, latest)); round++) {
    assert(round < maxRounds, 'Turns do not expire while the summarizer hangs and a reader is open.');
    scheduler.skip(roundMs);
    await scheduler.sleep(300);
  }
  await send(world, addresses[0]!, listConversations(world, ledger.latest(addresses[0]!)));

  world.readerIsOpen = false;
  hungCalls.end();
}
