import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { Turnlog } from 'turnlog/client';
import { expect, it, onTestFinished, vi } from 'vitest';
import { useTurnlog } from '../client/fixtures.js';
import { builtCommand } from '../support/server.js';
import { scratchFolder, spawnNode, turnlog } from './run.js';

const used = useTurnlog();

it('plays the story on a server that it is pointed at', async () => {
  const { code, stdout } = await turnlog(['demo', '--url', used.server.url]);
  expect(code, stdout).toBe(0);
  const scenes = stdout.split(/^\d\. /m);
  expect(scenes[3]).not.toContain('Production needs approval.');
  expect(scenes[6]).toContain('Production needs approval.');
  expect(scenes[8]).toContain('I am allergic to peanuts.');
  expect(scenes[9]!.slice(scenes[9]!.indexOf('Erased'))).not.toContain('peanuts');
  const { conversations } = await used.turnlog.listConversations();
  const conversation = conversations.find(({ userId }) => userId === undefined);
  const { summaries } = await used.turnlog.listSummaries({ conversationId: conversation!.conversationId });
  expect(summaries.map(({ summaryRevision }) => summaryRevision)).toEqual([2, 2, 2]);
});

it("keeps a server of its own until Ctrl-C, apart from the user's store, and leaves nothing behind", async () => {
  const folder = scratchFolder();
  const child = spawnNode([builtCommand, 'demo', '--keep', '--json'], {
    TMPDIR: folder,
    TURNLOG_DATABASE: `${folder}/mine.db`,
  });
  onTestFinished(() => void child.kill());
  let notes = '';
  child.stderr.on('data', (chunk) => (notes += chunk));
  const { ok, url, conversationId } = JSON.parse(String(await once(child.stdout, 'data')));
  expect(ok).toBe(true);
  expect((await new Turnlog({ url }).listRepairs({ conversationId })).repairs).toMatchObject([
    { status: 'succeeded' },
  ]);
  await vi.waitFor(() => expect(notes).toContain(`turnlog drift try-it --url ${url}`), { timeout: 60_000 });
  expect((await new Turnlog({ url }).drift({ conversationId: 'try-it' })).lost).toMatchObject([{ turn: 1 }]);
  child.kill('SIGINT');
  expect((await once(child, 'close'))[0]).toBe(0);
  expect(readdirSync(folder)).toEqual([]);
});
