import fc from 'fast-check';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { parseMessage } from '#messages';
import { openStore, type Store } from '#store';
import { overlapOf, turnEndSuffices } from '../../apps/server/src/proxy/history/overlap.js';
import { assistant, call, result, user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { App } from './fixtures.js';
import { Upstream } from './upstream.js';

let server: TestServer;
let upstream: Upstream;
let store: Store;
beforeAll(async () => {
  [upstream, store] = await Promise.all([Upstream.start(), openStore({ database: ':memory:' })]);
  server = await TestServer.start({ env: upstream.env, memory: { store, textCacheBytes: 0, workers: 0 } });
});
afterAll(async () => {
  await Promise.all([server.close(), upstream.close()]);
  await store.close();
});

const idOf = (number: number) => `call_${String(number).padStart(4, '0')}`;
const found = (id: string) => result(id, 'Rain, then sun.');

/** An app in the middle of a tool loop, whose last call is `open`. */
async function appInLoop(calls: number) {
  const app = new App(server, 'openai', { 'Turnlog-Budget': '1000' });
  const exchanges = Array.from({ length: calls }, (_, number) => [call(idOf(number)), found(idOf(number))]);
  await app.chat.appendMessages({ messages: [user('Go on.'), ...exchanges.flat(), call('open')] });
  return app;
}

it.each<[string, object[]]>([
  ['a result', [found('open')]],
  ['the call with its result', [call('open'), found('open')]],
  ['a call of its own', [call('own'), found('own')]],
  ['a question', [user('Stop. What now?')]],
])('reads no more of a long turn than of a short one when the app sends %s', async (_, sent) => {
  const messagesRead = async (calls: number) => {
    const app = await appInLoop(calls);
    const reads = vi.spyOn(store.log, 'readEach');
    await app.ask(sent);
    const count = reads.mock.calls.reduce((sum, [, revisions]) => sum + revisions.length, 0);
    reads.mockRestore();
    return count;
  };
  expect(await messagesRead(1000)).toBe(await messagesRead(100));
});

it('goes back to an early step of a long turn when the app repeats it', async () => {
  const app = await appInLoop(50);
  await app.ask([result(idOf(0), 'Snow.')]);
  expect(await app.stored()).toEqual([['Go on.', 'call_0000()', 'call_0000=Snow.', 'Noted.']]);
});

it('keeps the tool traffic that the app has pruned when it regenerates a later reply', async () => {
  const app = new App(server, 'openai');
  const [first, second] = [user('Weather?'), user('And tomorrow?')];
  const loop = [first, call('a'), found('a'), assistant('Mixed.')];
  await app.chat.appendMessages({ messages: [...loop, second, assistant('Dry.'), user('Thanks.')] });
  await app.ask([first, assistant('Mixed.'), second]);
  expect(await app.stored()).toEqual([
    ['Weather?', 'a()', 'a=Rain, then sun.', 'Mixed.'],
    ['And tomorrow?', 'Noted.'],
  ]);
});

it('settles for the end of a turn only where the whole turn gives the same overlap', () => {
  const ids = ['a', 'b', 'c'];
  const message = fc
    .constantFrom<object>(
      user('Go on.'),
      assistant('Done.'),
      ...ids.flatMap((id) => [call(id), found(id), result(id, 'Snow.')]),
    )
    .map((value) => parseMessage('openai', JSON.stringify(value)));
  const [turn, request] = [
    fc.array(message, { minLength: 6, maxLength: 12 }),
    fc.array(message, { maxLength: 3 }),
  ];
  let settled = 0;
  const property = fc.property(turn, request, fc.boolean(), (held, sent, isRetry) => {
    const messages = held.map((own, index) => ({ messageId: `${index}`, message: own }));
    const turns = [{ turn: 1, messages: messages.slice(-sent.length - 2) }];
    const usesCall = (sought: readonly string[]) =>
      held.some(({ calls, results }) => [...calls, ...results].some((id) => sought.includes(id)));
    if (!turnEndSuffices({ turns, isWhole: false, usesCall }, sent, isRetry)) return;
    settled += 1;
    expect(overlapOf(turns, sent, isRetry)).toEqual(overlapOf([{ turn: 1, messages }], sent, isRetry));
  });
  fc.assert(property, { seed: 16, numRuns: 3000 });
  expect(settled).toBeGreaterThan(1000);
});
