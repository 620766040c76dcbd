import { existsSync, readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import type { ConversationHandle } from '#client';
import { collect, formats } from '#contracts';
import { unseal } from '../../libs/memory/src/core/log/seal.js';
import type { TestServer } from '../support/server.js';

/** What every route says of the conversation, at every revision, by the name of the route. */
export async function readBack(server: TestServer, chat: ConversationHandle, query: string) {
  const conversation = await chat.getConversation();
  const { revision, userId } = conversation;
  const revisions = Array.from({ length: revision }, (_, index) => ({ atRevision: index + 1 }));
  const each = async <Request>(
    requests: readonly Request[],
    read: (request: Request) => Promise<unknown>,
  ) => {
    const answers: unknown[] = [];
    for (const request of requests) answers.push(await read(request));
    return answers;
  };
  const answers = {
    conversation,
    conversations: await server.client.listConversations({ userId }),
    turns: await each(revisions, (moment) => chat.listTurns(moment)),
    pins: await each(revisions, (moment) => chat.listPins(moment)),
    summaries: await each((await chat.listSummaries()).summaries, ({ summaryId }) =>
      chat.getSummary({ summaryId }),
    ),
    convertedTurns: await each(formats, (format) => chat.listTurns({ format, plain: true })),
    uiMessages: await chat.listUiMessages(),
    events: await collect(chat.all('listEvents')),
    receipts: await each((await chat.listReceipts()).receipts, ({ receiptId }) =>
      chat.getReceipt({ receiptId: receiptId! }),
    ),
    archive: await collect(chat.exportConversation()),
    repairs: [await chat.listRepairs(), await chat.listCases(), await chat.drift()],
    search: await chat.searchConversation({ query }),
    user: userId && [
      await server.client.exportUser({ userId }),
      await server.client.searchUser({ userId, query }),
    ],
    prompts: await each(formats, (format) =>
      chat.buildContext({ format, budget: 100_000, query, record: false }),
    ),
    erasures: await collect(server.client.listErasures({})),
  };
  return Object.fromEntries(
    Object.entries(answers).map(([route, answer]) => [route, JSON.stringify(answer ?? null)]),
  );
}

/** What someone with a SQLite store's files can read: their bytes, and all that the keys in them open. */
export function readStore({ store }: TestServer) {
  const path = store.options.database;
  const database = new Database(path, { readonly: true });
  const rows = database
    .prepare('select sealed, key from events join keys using (stream_id, revision)')
    .all() as { sealed: Buffer; key: Buffer }[];
  database.close();
  const files = [path, `${path}-wal`].filter((file) => existsSync(file));
  return {
    files: files.map((file) => readFileSync(file, 'latin1')).join(''),
    unsealed: rows.map(({ sealed, key }) => unseal(sealed, [key])?.plain.toString()).join('\n'),
  };
}

/** The names of the places that hold the text. */
export function placesOf(text: string, places: Record<string, string>) {
  return Object.keys(places).filter((name) => places[name].includes(text));
}
