import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Retention, Scope } from '#contracts';
import { chatter } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { closeWithKeys } from './fixtures.js';

let server: TestServer;
let keyFor: Awaited<ReturnType<typeof closeWithKeys>>['keyFor'];
let tenants = 0;
beforeAll(async () => {
  server = await TestServer.start({ env: { TURNLOG_WORKERS: '0' } });
  ({ keyFor } = await closeWithKeys(server));
});
afterAll(() => server.close());

async function tenantWith(retention: Retention | null, own: Retention | null = null) {
  const tenant = `tenant-${++tenants}`;
  const clientWith = async (scopes?: Scope[]) => server.clientWith((await keyFor(tenant, scopes)).key);
  const owner = await clientWith();
  await owner.putSettings({ retention });
  const chat = owner.conversation('c');
  await chat.appendMessages({ messages: chatter(4) });
  await chat.putConversation({ settings: { retention: own } });
  return { owner, chat, clientWith };
}

const [day, week] = [{ maxAgeSeconds: 86_400 }, { maxAgeSeconds: 604_800 }];

it.each<[tenant: Retention | null, own: Retention | null, settings: object | null, needs: Scope[]]>([
  [null, null, { retention: { maxAgeSeconds: 1 } }, ['erase']],
  [null, null, { retention: { maxTurns: 1 } }, ['erase']],
  [week, null, { retention: day }, ['erase']],
  [{ ...week, keepSummaries: true }, null, { retention: week }, ['erase']],
  [day, week, { retention: null }, ['erase']],
  [day, week, null, ['erase']],
  [day, null, { retention: {} }, ['admin']],
  [day, null, { retention: week }, ['admin']],
  [day, null, { retention: { ...day, keepSummaries: true } }, ['admin']],
  [day, null, { retention: { maxTurns: 100 } }, ['erase', 'admin']],
  [week, day, { retention: null }, []],
  [day, week, { retention: week, keepTurns: 3 }, []],
  [day, week, { keepTurns: 3 }, []],
])(
  "over a tenant's %j and its own %j, a conversation's %j needs %j",
  async (tenant, own, settings, needs) => {
    const { chat, clientWith } = await tenantWith(tenant, own);
    const before = await chat.getConversation();
    const putWith = async (scopes: Scope[]) =>
      (await clientWith(['write', ...scopes])).putConversation({ conversationId: 'c', settings });

    for (const lacked of needs) {
      await expect(
        putWith((['erase', 'admin'] as const).filter((scope) => scope !== lacked)),
      ).rejects.toMatchObject({
        code: 'forbidden',
        message: expect.stringContaining(`"${lacked}"`),
      });
    }
    await chat.compact({ wait: true });
    expect(await chat.getConversation()).toMatchObject({ settings: before.settings, tokens: before.tokens });
    expect((await putWith(needs)).settings).not.toEqual(before.settings);
  },
);

it("needs erase to shorten the tenant's retention, and only admin to loosen it", async () => {
  const { owner, clientWith } = await tenantWith(week);
  const admin = await clientWith(['admin']);
  await expect(admin.putSettings({ retention: day })).rejects.toMatchObject({ code: 'forbidden' });
  expect((await owner.getSettings()).retention).toEqual(week);
  expect((await admin.putSettings({ retention: null })).retention).toBeUndefined();
});

it('does not let a write key exempt a conversation from a retention that the tenant sets later', async () => {
  const { owner, chat, clientWith } = await tenantWith(null);
  await (await clientWith(['write'])).putConversation({ conversationId: 'c', settings: { retention: {} } });
  await owner.putSettings({ retention: day });
  expect((await chat.getConversation()).settings.retention).toEqual(day);
});
