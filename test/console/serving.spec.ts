import { expect, test } from 'vitest';
import { appendLines, exchange, publishChain, useServer } from './fixtures.js';

const server = useServer();

test('the page and its files come from this origin, under a strict policy', async () => {
  const page = await server.current.request('GET', '/');
  const policy = page.headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|:/);
  expect(page.headers.get('cache-control')).toBe('no-cache');

  const files = Array.from(page.text.matchAll(/(?:src|href)="([^"]*)"/g), ([, path = '']) => path);
  expect(files).toHaveLength(3);
  for (const path of files) {
    expect(path).toMatch(/^\.\/assets\//);
    const { status, headers } = await server.current.request('GET', path.slice(1));
    expect([status, headers.get('content-security-policy')]).toEqual([200, policy]);
    expect(headers.get('cache-control')).toContain('immutable');
  }
});

test.each(['/v1/nope', '/v1/conversations/nobody', '/nope', '/assets/nope.js', '/index.html'])(
  '%s is still a 404 problem for a browser',
  async (path) => {
    const { status, body } = await server.current.request('GET', path, { headers: { accept: 'text/html' } });
    expect([status, body.code]).toEqual([404, 'not_found']);
  },
);

test('turns page from the newest, over the gap of a rewind', async () => {
  const chat = server.chat('turns');
  await appendLines(chat, 1, 600);
  const { revision } = await chat.getConversation();
  await chat.rewind({ toTurn: 4 });
  await appendLines(chat, 601, 602);
  const numbers = async (request: object) => {
    const found = [];
    for await (const { turn } of chat.all('listTurns', { newestFirst: true, limit: 2, ...request }))
      found.push(turn);
    return found;
  };
  expect(await numbers({})).toEqual([602, 601, 4, 3, 2, 1]);
  expect(await numbers({ from: 2, to: 601 })).toEqual([601, 4, 3, 2]);
  expect(await numbers({ from: 598, atRevision: revision })).toEqual([600, 599, 598]);
});

test('receipts page from the newest, also those that carried a summary', async () => {
  const chat = server.chat('receipts');
  const messages = Array.from({ length: 9 }, () =>
    exchange('What is new?', 'Nothing has changed. '.repeat(10)),
  );
  await chat.appendMessages({ messages: messages.flat() });
  const [summaryId] = await publishChain(chat, [{ lastTurn: 8, text: 'Quiet.' }]);
  for (let index = 0; index < 140; index++)
    await chat.buildContext({ budget: 200, keepTurns: 1, strategy: index % 3 === 0 ? 'window' : 'summary' });

  for (const [filter, count] of [
    [{}, 140],
    [{ summaryId }, 93],
  ] as const) {
    const found = [];
    for await (const receipt of chat.all('listReceipts', { ...filter, newestFirst: true, limit: 25 }))
      found.push(receipt);
    expect(found).toHaveLength(count);
    expect(found).toEqual((await chat.listReceipts(filter)).receipts.toReversed());
  }
});
