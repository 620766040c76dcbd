import { mustBeMemory } from '../model/lending.js';
import type { Text } from '../model/text.js';
import type { Version } from '../model/version.js';
import { secrets } from '../model/words.js';
import type { World } from '../world/world.js';
import { redactionOf, remove, textRedactionOf } from './erasures.js';
import { forgettingOf } from './memories.js';
import { ampleBudget, promptOf } from './prompts.js';
import { type Action, send } from './request.js';
import { editOf, rewindOf } from './turns.js';
import { changeProfile, reassign } from './users.js';

const maxWithdrawals = 3;

/** Every way to take this text back. Each is sent to the conversation that holds it. */
function waysToWithdraw(world: World, text: Text, userId: string): Action[] {
  const forget = () => forgettingOf(world, { tenant: text.chat.tenant, userId }, text);
  const { turn } = text;
  if (turn === undefined) return [forget];
  const secret = secrets.find((known) => text.json.includes(known));
  return [
    ...(mustBeMemory(text, world.scheduler.step) ? [forget] : []),
    () => editOf(world, turn),
    (_, seen) => rewindOf([0, ...seen.turns.keys()].findLast((kept) => kept < turn)!),
    (_, seen) => redactionOf(world, seen, [turn]),
    (_, seen) => (secret ? textRedactionOf(world, seen, secret) : editOf(world, turn)),
    () => changeProfile({ userMemory: false }),
    reassign,
    remove,
  ];
}

/**
 * A prompt borrows a text, its source takes it back, and the same prompt is asked for again. Left to chance, the
 * three rarely meet in one run.
 */
export async function borrowAndWithdraw(world: World, seen: Version) {
  const { random, ledger } = world;
  const others = ledger.chats.filter(
    ({ tenant, family, latest }) =>
      tenant === seen.chat.tenant && family !== seen.chat.family && latest.userId === seen.userId,
  );
  const sought = random.any(others.flatMap(({ latest }) => latest.messages));
  if (!sought) return;
  // With a new budget the block is chosen again, where the one that is held may be empty.
  const fields = {
    budget: ampleBudget + random.between(1, 100),
    query: random.chance(0.5) ? sought.word : undefined,
  };
  await send(world, seen.chat, promptOf(world, fields));

  for (let round = 0; round < maxWithdrawals; round++) {
    const borrowed = seen.chat.prompts.at(-1)?.borrowed ?? [];
    const said = borrowed.filter(({ turn }) => turn !== undefined);
    const text = said.find((known) => known === sought) ?? random.any(random.chance(0.8) ? said : borrowed);
    if (!text || seen.userId === undefined) return;
    const action = random.any(waysToWithdraw(world, text, seen.userId))!;
    const address = text.turn === undefined ? seen.chat : text.chat;
    if (world.faults?.laggingProjections && random.chance(0.7)) world.holdProjections();
    await send(world, address, action(world, ledger.latest(address))!);
    await send(world, seen.chat, promptOf(world, fields));
  }
}
