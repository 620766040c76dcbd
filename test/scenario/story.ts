import { afterAll, beforeAll, expect, vi } from 'vitest';
import { type ErrorCode, type Operation, type OperationName, operations } from '#contracts';
import { openStore, type Store } from '#store';
import { TestServer } from '../support/server.js';
import type { FreshStore, StoreKind } from '../support/stores.js';
import { isArchive, limits, type Outcome, type Transport, transports } from './transports.js';

export const patiently = { timeout: 60_000, interval: 25 };
export const reason = 'A test.';
export const user = (content: string) => ({ role: 'user', content });
export const assistant = (content: string) => ({ role: 'assistant', content });
const filler = ' We went over the plan for the move, room by room, at some length.'.repeat(6);
export const exchanges = (count: number) =>
  Array.from({ length: count }, (_, at) => [
    user(`Box ${at}.${filler}`),
    assistant(`Noted.${filler}`),
  ]).flat();

/** Protobuf cannot leave a list out. */
const withEmptyLists = (name: OperationName, outcome: Outcome) =>
  name === 'exportUser'
    ? { ...outcome, answer: { memories: [], memoryEvents: [], ...outcome.answer } }
    : outcome;

export type Story = ReturnType<typeof useStory>;

/** One server for the suite, called over one transport. It notes each operation served and each error met. */
export function useStory(transportName: keyof typeof transports, kind: StoreKind) {
  let files: FreshStore;
  let store: Store;
  let server: TestServer;
  let transport: Transport;
  let other: Transport;
  const served = new Set<OperationName>();
  const met = new Set<ErrorCode>();

  beforeAll(async () => {
    files = await kind.create();
    store = await openStore(files.options);
    // Beside an embedded Turnlog the server only answers for comparison, and does none of the background work.
    const env = { ...limits, ...(transportName === 'embedded' && { TURNLOG_WORKERS: '0' }) };
    server = await TestServer.start({ store: files, env, memory: { store } });
    transport = await transports[transportName](server, store);
    other = transports[transportName === 'REST' ? 'gRPC' : 'REST'](server);
  });
  afterAll(async () => {
    for (const each of [transport, other]) await each.close();
    await server.close();
    await store.close();
    await files.cleanUp();
  });

  /** An answer must fit its schema, and a read must give the same over the other transport. */
  async function call(name: OperationName, fields: object = {}, key?: string) {
    const { answer, refusal } = await transport.send(name, fields, key);
    expect(refusal).toBeUndefined();
    const { method, response, streams }: Operation = operations[name];
    for (const item of streams ? answer : [answer]) expect(response.safeParse(item).error).toBeUndefined();
    if (method === 'GET' && !isArchive(name)) {
      // Background work may land between the two.
      await vi.waitFor(async () => {
        const overOther = withEmptyLists(name, await other.send(name, fields, key));
        expect(overOther).toEqual(withEmptyLists(name, await transport.send(name, fields, key)));
      });
    }
    served.add(name);
    return answer;
  }

  async function expectRefused(
    name: OperationName,
    fields: object,
    expected: { code: ErrorCode; path?: string },
    key?: string,
  ) {
    const { refusal } = await transport.send(name, fields, key);
    expect(refusal).toMatchObject(expected);
    met.add(expected.code);
    return refusal!;
  }

  const chatWith =
    (conversationId: string) =>
    (name: OperationName, fields: object = {}) =>
      call(name, { conversationId, ...fields });

  const needsKey = transportName !== 'embedded';
  return {
    call,
    expectRefused,
    needsKey,
    chatWith,
    served,
    met,
    store: () => store,
    transport: () => transport,
    other: () => other,
  };
}
