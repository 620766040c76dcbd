import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { chatOn, startTurnlog } from './servers.js';
import { startSubject } from './systems.js';

const databaseIn = (folder) => join(folder, 'store.db');

/** The path of a new copy of the named store. `fill` makes the store the first time that it is needed. */
export async function copyOf(bench, name, fill) {
  const original = join(bench.stores, name);
  if (!existsSync(original)) {
    const partial = `${original}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    await fill(databaseIn(partial));
    renameSync(partial, original);
  }
  const copy = bench.newFolder();
  cpSync(original, copy, { recursive: true });
  return databaseIn(copy);
}

export const emptyStore = (bench) => databaseIn(bench.newFolder());

/** For `copyOf`: fills a store through a server, and lets its background work end. */
export const throughServer = (bench, fill) => async (database) => {
  const server = await startTurnlog(bench, database);
  await fill(server);
  await server.settle();
  await server.stop();
};

/**
 * Conversations that both systems store, each a `{ id, turns, kind, start }` of the text. `next` gives the source of
 * the turns that follow those stored.
 */
export function histories(bench, name, chats) {
  const textOf = ({ kind = 'short', start }, skipped = 0) => bench.text[kind](start + skipped);
  const fillTurnlog = throughServer(bench, async (server) => {
    for (const chat of chats) await chatOn(server, chat.id, textOf(chat)).fill(chat.turns);
  });
  const fillMastra = async (database) => {
    const mastra = await startSubject(bench, 'mastra', {
      database,
      limit: { lastMessages: 1 },
      ageMs: 3_600_000,
    });
    for (const chat of chats) {
      const text = textOf(chat);
      await mastra.call('create', chat.id);
      for (let left = chat.turns; left > 0; left -= 500)
        await mastra.append(chat.id, text.turns(Math.min(left, 500)));
    }
    await mastra.stop();
  };
  return {
    chats,
    next: (chat) => textOf(chat, chat.turns),
    turnlog: () => copyOf(bench, name, fillTurnlog),
    mastra: () => copyOf(bench, `${name}-mastra`, fillMastra),
  };
}

/** Room in the text for the turns that a measure adds to a conversation. */
const addedTurns = 3000;

/** One conversation of each length, with no text in common. */
export function allLengths(bench) {
  let end = 0;
  const chats = bench.sizes.lengths.map((turns) => {
    end += turns + addedTurns;
    return { id: `chat-${turns}`, turns, start: end - turns - addedTurns };
  });
  return histories(bench, 'all-lengths', chats);
}

/** Only the conversation on which most targets are set. */
export const mainLength = (bench) =>
  histories(
    bench,
    'main-length',
    allLengths(bench).chats.filter(({ turns }) => turns === bench.sizes.turns),
  );

export const wholeMessages = (bench) =>
  histories(bench, 'whole-messages', [
    { id: 'chat', turns: bench.sizes.wholeTurns, kind: 'whole', start: 3000 },
  ]);

/** A place in the text that is past all the histories. */
export const spareText = (bench, offset = 0) => bench.text.short(130_000 + offset);
