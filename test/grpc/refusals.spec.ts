import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type OperationName, operations, scopes } from '#contracts';
import { closeWithKeys, said } from '../server/fixtures.js';
import { TestServer } from '../support/server.js';
import { GrpcClient, service } from './client.js';
import { expectFailure } from './fixtures.js';

const secret = 'The vault code is kumquat.';

/** Each tenant has ids of its own, so these reach only the caller's data. Any other method must refuse a stranger. */
const servedFromOwnTenant = [
  'PutConversation',
  'AppendMessages',
  'ResendMessages',
  'AddPin',
  'ImportConversations',
  'ImportArchive',
  'ListConversations',
  'GetConversations',
  'SearchUser',
  'ExportUser',
  'DeleteUser',
  'RedactUser',
  'ListMemories',
  'AddMemory',
  'ImportMemories',
  'GetCaller',
  'GetSettings',
  'PutSettings',
  'ListSummarizers',
  'StartSweep',
  'ListSweeps',
  'ListTenantEvents',
  'FollowTenantEvents',
  'ListUsage',
  'ListFailingConversations',
  'ListErasures',
  'ApplyErasures',
];

let server: TestServer;
let grpc: GrpcClient;
let keyFor: Awaited<ReturnType<typeof closeWithKeys>>['keyFor'];
let owner: string;

beforeAll(async () => {
  server = await TestServer.start({ env: { TURNLOG_WORKERS: '0' } });
  grpc = new GrpcClient(server.grpcAddress);
  ({ keyFor } = await closeWithKeys(server));
  owner = (await keyFor('owner')).key;
});
afterAll(async () => {
  grpc.close();
  await server.close();
});

/** Gives the owner one of everything, and answers values that make a sound request of any method. */
async function valuesFor(conversationId: string) {
  const make = (name: string, fields: object) => grpc.call(name, { conversationId, ...fields }, owner);
  const userId = `owner of ${conversationId}`;
  const { messages } = said(secret + ' It is kept on the third shelf of the archive room.'.repeat(12));
  await make('appendMessages', { userId, messages: Array(4).fill(messages[0]) });
  const summary = { sourceHistoryRevision: 1, summarizerVersion: 'v', text: 'A vault.' };
  const { summaryId } = await make('publishSummary', { ...summary, firstTurn: 1, lastTurn: 2 });
  // Only a failed repair can be retried. Every summary names who said its quotes, so this one cannot pass.
  const mustNotInclude = conversationId === 'RetryRepair' ? ['User'] : [];
  const repair = { summaryId, reason: 'A test.', mustInclude: [secret], mustNotInclude, wait: true };
  const sweep = { summarizerVersion: 'none', action: 'report', reason: secret };
  return {
    ...summary,
    ...repair,
    ...said('Hello.'),
    conversationId,
    conversationIds: [conversationId],
    userId,
    turn: 1,
    toTurn: 1,
    firstTurn: 3,
    lastTurn: 3,
    budget: 2000,
    metadata: { plan: 'team' },
    message: { id: 'reply', role: 'assistant', parts: [{ type: 'text', text: 'Hello.' }] },
    query: 'vault',
    live: false,
    tenant: 'owner',
    scopes: [],
    forkId: `fork of ${conversationId}`,
    memoryId: (await grpc.call('addMemory', { userId, text: secret }, owner)).memoryId,
    repairId: (await make('repairSummary', repair)).repairId,
    pinId: (await make('addPin', { text: secret })).pinId,
    receiptId: (await make('buildContext', { budget: 2000 })).receipt.receiptId,
    erasureId: (await grpc.call('deleteUser', { userId: 'nobody' }, owner)).erasureId,
    action: 'report',
    sweepId: (await grpc.call('startSweep', sweep, owner)).sweepId,
    keyId: (await keyFor('owner', [])).keyId,
  };
}

/** Where the common values will not do. */
const instead: Record<string, () => Promise<object> | object> = {
  ResolveStream: async () => ({ stream: await server.streamOf('owner', 'ResolveStream') }),
  AppendMessages: () => ({ receiptId: undefined }),
  ResendMessages: () => ({ receiptId: undefined }),
  ImportConversations: () => ({ lines: [{ conversationId: 'ImportConversations', ...said('Hello.') }] }),
  RepairSummary: () => ({ text: undefined }),
  RebuildSummary: () => ({ text: undefined }),
  RetryRepair: () => ({ wait: undefined }),
  AddMemory: () => ({ conversationId: undefined }),
  ImportMemories: async () => {
    const archive = await grpc.call('exportMemories', { userId: 'owner of ImportMemories' }, owner);
    return { lines: archive.map(({ line }: any) => line) };
  },
  ApplyErasures: async () => {
    await grpc.call('redact', { conversationId: 'ApplyErasures', reason: 'A test.', turns: [4] }, owner);
    const redaction = (await grpc.call('listErasures', {}, owner)).at(-1);
    return { lines: [{ ...redaction, kind: 'deletion' }] };
  },
  ImportArchive: async () => {
    const archive = await grpc.call('exportConversation', { conversationId: 'ImportArchive' }, owner);
    return { lines: archive.map(({ line }: any) => line) };
  },
};

// The table is the .proto itself, so a method is in it from the day that it is declared.
it.each(service.methods.map((method) => [method.name, method] as const))(
  '%s refuses no key, an unknown key, a wrong scope and another tenant, and serves its owner',
  async (title, { localName: name, input }) => {
    const values = Object.entries(await valuesFor(title));
    const request = {
      ...Object.fromEntries(
        values.filter(([field]) => input.fields.some(({ jsonName }) => jsonName === field)),
      ),
      ...(await instead[title]?.()),
    };
    const ownersData = () =>
      Promise.all([
        grpc.call('verify', { conversationId: title }, owner),
        grpc.call('listMemories', { userId: `owner of ${title}` }, owner),
        grpc.call('listKeys', {}, owner),
        grpc.call('getSettings', {}, owner),
      ]);
    const { scope } = operations[name as OperationName];
    const { key: lacking } = await keyFor(
      'owner',
      scopes.filter((other) => other !== scope),
    );
    const { key: stranger } = await keyFor(`not-${name.toLowerCase()}`);
    const before = await ownersData();

    await expectFailure(grpc.call(name, request), 'unauthenticated');
    await expectFailure(grpc.call(name, request, `${owner}0`), 'unauthenticated');
    if (scope !== 'none') await expectFailure(grpc.call(name, request, lacking), 'forbidden');
    const outcome = await grpc.call(name, request, stranger).then(
      (answer) => `OK ${JSON.stringify(answer)}`,
      ({ code }) => status[code],
    );
    expect(outcome).toMatch(servedFromOwnTenant.includes(title) ? /^OK / : /^(NOT_FOUND|PERMISSION_DENIED)$/);
    expect(outcome).not.toMatch(/kumquat|"tenant":"owner"/);
    expect(await ownersData()).toEqual(before);

    await grpc.call(name, request, owner);
  },
);

it('needs the scope write to append in a call for a prompt', async () => {
  const request = { conversationId: 'a', budget: 100, append: said('Hello.') };
  await expectFailure(grpc.call('buildContext', request, (await keyFor('owner', ['read'])).key), 'forbidden');
});

it('refuses a stranger before any of the request is sent', async () => {
  const call = grpc.open('appendMessages');
  await expectFailure(call.toArray(), 'unauthenticated');
});
