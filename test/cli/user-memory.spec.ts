import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { useTurnlog } from '../client/fixtures.js';
import { scratchFolder, turnlog } from './run.js';

const used = useTurnlog();
const run = (...args: string[]) => turnlog(args, { env: { TURNLOG_URL: used.server.url } });
const allergy = 'I am allergic to peanuts.';

async function printed(...args: string[]) {
  const { code, stdout, stderr } = await run(...args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const json = async (...args: string[]) => JSON.parse(await printed(...args, '--json'));

it('follows a memory from its source into a prompt, and redacts it across the user', async () => {
  const owner = ['--user', 'alice', '--user-memory'];
  await printed('append', 'lunch', allergy, ...owner);
  await printed('append', 'dinner', 'Any ideas?', ...owner);
  const listed = await printed('memories', 'alice');
  expect(listed).toMatch(/current .* lunch, turn 1 +I am allergic to peanuts\./);
  const [memoryId = ''] = /mem_\w+/.exec(listed)!;

  const prompt = await printed('prompt', 'dinner', '--budget', '2000', '--record');
  expect(prompt).toContain(allergy);
  expect(prompt).toMatch(new RegExp(`memory +1 of lunch +\\d+ +${memoryId}`));
  expect(await printed('explain', 'dinner', 'peanuts')).toMatch(
    new RegExp(`Said in conversation +lunch\nMemory +${memoryId}`),
  );
  expect(await printed('memories', 'receipts', 'alice', memoryId)).toMatch(/\ndinner +\w+/);

  const redact = ['redact', '--user', 'alice', '--text', 'peanuts', '--reason', 'Asked to.'];
  expect(await run(...redact)).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect(await printed(...redact, '--yes')).toMatch(/Erased +1 message\n.*\nlunch +1/);
  const replay = await printed('replay', 'dinner');
  expect(replay).toContain('Not exact');
  expect(replay).not.toContain('peanuts');
});

it('adds, corrects and forgets memories, and exports and imports them', async () => {
  const oslo = await json('memories', 'add', 'bob', 'I live in \u001B[2JOslo.');
  const lyon = await json('memories', 'correct', 'bob', oslo.memoryId, 'I live in Lyon.');
  const bees = await json('memories', 'add', 'bob', 'I keep bees.');
  await printed('memories', 'forget', 'bob', bees.memoryId);
  expect(await printed('memories', 'list', 'bob', '--status', 'superseded')).toMatch(
    new RegExp(`superseded by ${lyon.memoryId} .* asserted +I live in \\\\u001b\\[2JOslo\\.\n$`),
  );
  const { memories } = await json('memories', 'list', 'bob');
  expect(memories).toMatchObject([{ text: lyon.text }, { text: oslo.text }]);
  const exported = JSON.parse(await printed('export', '--user', 'bob'));
  expect(exported).toMatchObject({ userId: 'bob', memories, conversations: [] });
  expect(exported.memoryEvents.at(-1).type).toBe('MemoryForgotten');

  const file = join(scratchFolder(), 'bob.jsonl');
  await printed('memories', 'export', 'bob', '--output', file);
  expect(await printed('verify', '--file', file)).toContain('intact');
  await printed('delete', '--user', 'bob', '--yes');
  expect(await run('import-archive', file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('memories'),
  });
  expect(await printed('memories', 'import', 'bob', file)).toContain('imported and intact');
  expect((await used.turnlog.listMemories({ userId: 'bob' })).memories).toEqual(memories);
});

it('forks, and shows where a fork came from', async () => {
  const messages = ['One?', 'Two?'].map((content) => ({ role: 'user', content }));
  await used.turnlog.appendMessages({ conversationId: 'trunk', messages });
  expect(await printed('fork', 'trunk', 'branch', '--to-turn', '1')).toBe(
    'Forked "trunk" at turn 1 into "branch".\n',
  );
  expect(await printed('show', 'branch')).toMatch(/Forked from +trunk, at turn 1/);
  await used.turnlog.deleteConversation({ conversationId: 'trunk' });
  expect(await printed('show', 'branch')).toMatch(/Forked from +a deleted conversation, at turn 1/);
});

it('imports conversations that lend their memories', async () => {
  const file = join(scratchFolder(), 'chats.jsonl');
  writeFileSync(file, JSON.stringify({ id: 'old', messages: [{ role: 'user', content: allergy }] }));
  expect((await run('import', file, '--user-memory')).stderr).toContain('1 record named no user');
  await printed('import', file, '--user', 'carol', '--user-memory');
  expect((await used.turnlog.listMemories({ userId: 'carol' })).memories).toMatchObject([
    { text: allergy, conversationId: 'old' },
  ]);
});

it("changes the tenant's settings, and a conversation's", async () => {
  await used.turnlog.putConversation({ conversationId: 'own' });
  expect(await printed('settings', '--set', 'userMemory=true')).toMatch(/userMemory +true/);
  expect(await json('settings', 'own', '--set', 'userMemory=false', '--set', 'strategy=trim')).toMatchObject({
    userMemory: false,
    strategy: 'trim',
  });
  expect(await json('settings', 'own', '--set', 'userMemory=null')).toMatchObject({ userMemory: true });
  expect(await json('settings', '--set', 'userMemory=null')).toMatchObject({ userMemory: false });
});

it.each([
  [2, ['append', 'a', 'Hi.', '--user-memory'], '--user'],
  [2, ['redact', '--user', 'a', '--turns', '1', '--reason', 'Why.'], '--turns'],
  [2, ['settings', '--set', 'userMemory=yes'], 'userMemory'],
  [2, ['settings', '--set', 'userMemory'], 'name=value'],
  [3, ['settings', 'misspelt', '--set', 'userMemory=false'], 'conversation'],
  [3, ['memories', 'forget', 'nobody', 'mem_1_1_0'], 'memory'],
])('exits with %i for %j', async (code, args, cause) => {
  expect(await run(...args)).toEqual({ code, stdout: '', stderr: expect.stringContaining(cause) });
});
