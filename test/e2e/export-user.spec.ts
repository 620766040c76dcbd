import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Answer, Item } from '#client';
import { collect } from '#contracts';
import { turnlog } from '../cli/run.js';
import { GrpcClient } from '../grpc/client.js';
import { TestServer } from '../support/server.js';
import { assistant, call, result, user } from './fixtures.js';

type Page = Answer<'exportUser'>;
type Entry = Item<'exportUser'>;

const pageBytes = 8 * 1024 * 1024;
const secret = 'kumquat';

function picture(words: string, bytes = 2_000_000) {
  const url = `data:image/png;base64,${'A'.repeat(bytes)}`;
  return user([
    { type: 'text', text: words },
    { type: 'image_url', image_url: { url, detail: 'low' } },
  ]);
}

/** Shortens each picture to its start and its length, so that a failure prints little. */
function brief<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_, field) =>
    typeof field === 'string' && field.length > 10_000 ? field.slice(0, 30) + field.length : field,
  );
}

/** Protobuf cannot tell an empty list from one that is absent. */
const withEmptyLists = (pages: Page[]) => pages.map((page) => ({ memories: [], memoryEvents: [], ...page }));

const entriesOf = (pages: Page[]) => pages.flatMap(({ conversations }) => conversations);
const messagesOf = (entries: Pick<Entry, 'turns'>[]) =>
  entries.flatMap(({ turns }) => turns.flatMap(({ messages }) => messages.map(({ message }) => message)));

describe("a user's export", () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await TestServer.start({ env: { TURNLOG_WORKERS: '0' } });
    return () => server.close();
  });

  async function start(userId: string, conversationId: string, messages: object[]) {
    const chat = server.client.conversation(conversationId);
    await chat.putConversation({ userId, metadata: { topic: 'harbour' } });
    await chat.appendMessages({ messages });
    return chat;
  }

  /** Six turns, of which a page holds four. */
  const album = () =>
    [1, 2, 3, 4, 5, 6].flatMap((turn) => [picture(`Picture ${turn} of a ${secret}.`), assistant('Nice.')]);

  async function pagesFrom(
    request: { userId: string; cursor?: string | undefined; split?: boolean },
    read: (request: { userId: string; split: boolean }) => Promise<Page> = (fields) =>
      server.client.exportUser(fields),
  ): Promise<Page[]> {
    const page = await read({ split: true, ...request });
    const { nextCursor: cursor } = page;
    return cursor ? [page, ...(await pagesFrom({ ...request, cursor }, read))] : [page];
  }

  async function fromCommand(userId: string): Promise<Page> {
    const { code, stdout, stderr } = await turnlog(['export', '--user', userId], {
      env: { TURNLOG_URL: server.url },
    });
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  describe('with a conversation that no page can hold', () => {
    let expected: Pick<Entry, 'turns' | 'pins' | 'summaries' | 'events'>;
    const documents = [1, 2, 3].map((id) => [{ id: `${id}`, text: 'word '.repeat(10) }]);
    beforeAll(async () => {
      await start('ann', 'older', [user('Hello.')]);
      const chat = await start('ann', 'large', album());
      await chat.addPin({ text: 'Keep the pictures.' });
      const { historyRevision: sourceHistoryRevision } = await chat.getConversation();
      const summary = { firstTurn: 1, lastTurn: 2, summarizerVersion: 'v', text: 'Two pictures.' };
      await chat.publishSummary({ ...summary, sourceHistoryRevision });
      for (const given of documents) await chat.buildContext({ budget: 4000, documents: given });
      await start('ann', 'newer', [user('Hello again.')]);
      expected = brief({
        turns: await collect(chat.all('listTurns')),
        pins: await collect(chat.all('listPins')),
        summaries: await collect(chat.all('listSummaries')),
        events: await collect(chat.all('listEvents')),
      });
    });

    function expectEverything(entries: Entry[]) {
      for (const list of ['turns', 'pins', 'summaries', 'events'] as const)
        expect(brief(entries.flatMap<unknown>((entry) => entry[list]))).toEqual(expected[list]);
      expect(entries.flatMap(({ promptInputs }) => promptInputs.map(({ content }) => content))).toEqual(
        documents,
      );
    }

    it('gives all of it once, in marked entries on pages of bounded bytes', async () => {
      const pages = await pagesFrom({ userId: 'ann' });
      for (const page of pages) expect(JSON.stringify(page).length).toBeLessThan(pageBytes);
      const entries = entriesOf(pages);
      expect(
        entries.map(({ conversationId, continued, hasMore, metadata }) => [
          conversationId,
          continued,
          hasMore,
          !!metadata,
        ]),
      ).toEqual([
        ['newer', undefined, undefined, true],
        ['large', undefined, true, true],
        ['large', true, true, false],
        ['large', true, undefined, false],
        ['older', undefined, undefined, true],
      ]);
      expectEverything(entries.slice(1, -1));
    });

    it('gives the same over gRPC, to a client that takes no more than a page', async () => {
      const grpc = new GrpcClient(server.grpcAddress, undefined, {
        'grpc.max_receive_message_length': pageBytes,
      });
      const pages = await pagesFrom({ userId: 'ann' }, (fields) => grpc.call('exportUser', fields)).finally(
        () => grpc.close(),
      );
      expect(brief(pages)).toEqual(withEmptyLists(brief(await pagesFrom({ userId: 'ann' }))));
    });

    it('is one entry for each conversation unless the caller asks to split, over REST and gRPC', async () => {
      const pages = await pagesFrom({ userId: 'ann', split: false });
      const entries = entriesOf(pages);
      expect(entries.map(({ conversationId }) => conversationId)).toEqual(['newer', 'large', 'older']);
      expect(Object.keys(entries[1]!)).toEqual(Object.keys(entries[0]!));
      expectEverything([entries[1]!]);

      const grpc = new GrpcClient(server.grpcAddress, undefined, { 'grpc.max_receive_message_length': -1 });
      onTestFinished(() => grpc.close());
      const overGrpc = await pagesFrom({ userId: 'ann', split: false }, (fields) =>
        grpc.call('exportUser', fields),
      );
      expect(brief(overGrpc)).toEqual(withEmptyLists(brief(pages)));
    });

    it('is one object for each conversation from the command', async () => {
      const { conversations } = await fromCommand('ann');
      expect(conversations.map(({ conversationId }) => conversationId)).toEqual(['newer', 'large', 'older']);
      expect(Object.keys(conversations[1]!)).toEqual(Object.keys(conversations[0]!));
      expectEverything([conversations[1]!]);
    });

    it('refuses a cursor that no page gave', async () => {
      const [number] = (await server.client.exportUser({ userId: 'ann' })).nextCursor!.split('.');
      for (const cursor of [`${number}.999.turns.0`, `${number}.1.nothing.0`, `${number}.1`]) {
        await expect(server.client.exportUser({ userId: 'ann', cursor })).rejects.toMatchObject({
          code: 'invalid_request',
          message: expect.stringMatching(/^cursor: /),
        });
      }
    });
  });

  it('moves a conversation that fits a page to the next one, whole', async () => {
    for (const id of ['a', 'b', 'c']) await start('bob', id, [picture('A boat.', 1_500_000)]);
    const pages = await pagesFrom({ userId: 'bob' });
    expect(
      pages.map(({ conversations }) => conversations.map(({ conversationId }) => conversationId)),
    ).toEqual([['c', 'b'], ['a']]);
  });

  it('splits a turn that is larger than a page, and the command joins it', async () => {
    const steps = [1, 2, 3, 4, 5].flatMap((step) => [
      call(`shot-${step}`),
      result(`shot-${step}`, 'A word. '.repeat(250_000)),
    ]);
    const messages = [user('Look around.'), ...steps];
    await start('cy', 'loop', messages);
    const pages = await pagesFrom({ userId: 'cy' });
    for (const page of pages) expect(JSON.stringify(page).length).toBeLessThan(pageBytes);
    expect(brief(messagesOf(entriesOf(pages)))).toEqual(brief(messages));

    const { conversations } = await fromCommand('cy');
    expect(conversations[0]!.turns).toHaveLength(1);
    expect(brief(messagesOf(conversations))).toEqual(brief(messages));
    expect(brief((await server.client.exportUser({ userId: 'cy' })).conversations)).toEqual(
      brief(conversations),
    );
  });

  it('measures the parts of a turn in bytes, not in characters', async () => {
    const steps = [1, 2, 3, 4, 5, 6].flatMap((step) => [
      call(`read-${step}`),
      result(`read-${step}`, '港の記録。'.repeat(100_000)),
    ]);
    await start('li', 'wide', [user('Read.'), ...steps]);
    for (const page of await pagesFrom({ userId: 'li' }))
      expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(pageBytes);
  });

  it('cuts off a whole conversation that is deleted while its reader pauses', async () => {
    const chat = await start('hal', 'paused', album());
    await chat.appendMessages({ messages: album() });
    const response = await fetch(`${server.url}/v1/users/hal/export`);
    await chat.deleteConversation();
    await expect(response.text()).rejects.toThrow('terminated');
  });

  it('gives an item that is larger than a page on a page of its own', async () => {
    const messages = [picture('A map.', pageBytes)];
    await start('di', 'map', messages);
    const entries = entriesOf(await pagesFrom({ userId: 'di' }));
    expect(brief(messagesOf(entries))).toEqual(brief(messages));
    expect(entries.map(({ turns, events }) => turns.length + events.length).at(-1)).toBe(1);
  });

  it('is not shifted by an edit between two pages', async () => {
    const chat = await start('ed', 'edited', album());
    const first = await server.client.exportUser({ userId: 'ed', split: true });
    await chat.editTurn({ turn: 1, messages: [user('No picture.')] });
    const entries = entriesOf([first, ...(await pagesFrom({ userId: 'ed', cursor: first.nextCursor }))]);
    expect(brief(messagesOf(entries))).toEqual(brief(album()));
    expect(entries.at(-1)!.events.at(-1)!.revision).toBe(entries[0]!.revision);
  });

  it('gives no text that was erased between two pages', async () => {
    const chat = await start('flo', 'erased', album());
    await chat.addPin({ text: `Buy a ${secret}.` });
    const summary = { firstTurn: 1, lastTurn: 2, summarizerVersion: 'v', text: `A ${secret}.` };
    const { historyRevision: sourceHistoryRevision } = await chat.getConversation();
    await chat.publishSummary({ ...summary, sourceHistoryRevision });
    await chat.buildContext({ budget: 4000, documents: [{ id: 'fruit', text: `One ${secret}.` }] });
    const { nextCursor: cursor } = await server.client.exportUser({ userId: 'flo', split: true });
    const rest = async () => brief(entriesOf(await pagesFrom({ userId: 'flo', cursor })));
    const before = await rest();
    for (const list of ['turns', 'pins', 'summaries', 'events', 'promptInputs'] as const)
      expect(JSON.stringify(before.map((entry) => entry[list]))).toContain(secret);

    await chat.redact({ text: secret, reason: 'Private.' });
    await chat.redact({ turns: [6], reason: 'Private.' });
    const after = JSON.stringify(await rest());
    expect(after).toContain('Picture 5 of a [redacted].');
    expect(after).not.toMatch(new RegExp(`${secret}|Picture 6`));
  });

  it('goes on with the next conversation, whole, after one that was deleted between two pages', async () => {
    await start('gus', 'kept', [user('Hello.')]);
    const chat = await start('gus', 'deleted', album());
    const { nextCursor: cursor } = await server.client.exportUser({ userId: 'gus', split: true });
    await chat.deleteConversation();
    const entries = entriesOf(await pagesFrom({ userId: 'gus', cursor }));
    expect(entries.map(({ conversationId, continued }) => [conversationId, continued])).toEqual([
      ['kept', undefined],
    ]);
    expect(messagesOf(entries)).toEqual([user('Hello.')]);
  });
});
