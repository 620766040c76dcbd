import { exec } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { JsonText } from '#contracts';
import { createProgram } from '../../apps/cli/src/program.js';
import { exchanges, useTurnlog } from '../client/fixtures.js';
import { builtCommand } from '../support/server.js';
import { packagesLoadedBy, scratchFolder, spawnNode, turnlog } from './run.js';

const used = useTurnlog();
const env = () => ({ TURNLOG_URL: used.server.url });
const run = (...args: string[]) => turnlog(args, { env: env() });
const rule = "Never deploy to $PROD without Ann's approval.";

async function json(...args: string[]) {
  const { stdout, stderr } = await run(...args, '--json');
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** Twelve turns, whose first four have a summary that lacks the rule. */
async function withFaultySummary(conversationId: string, said = rule) {
  const chat = used.turnlog.conversation(conversationId);
  await chat.putConversation({
    settings: { autoSummarize: false, strategy: 'summary', keepTurns: 2, budget: 400 },
  });
  const messages = [{ role: 'user', content: said }, ...exchanges(15)];
  const { historyRevision: sourceHistoryRevision } = await chat.appendMessages({ messages });
  const summary = { firstTurn: 1, lastTurn: 12, text: 'They ran checks.', summarizerVersion: 'mine' };
  return { chat, ...(await chat.publishSummary({ ...summary, sourceHistoryRevision })) };
}

describe('the command', () => {
  it('loads nothing of the server for a command that only calls it', async () => {
    const loaded = await packagesLoadedBy([builtCommand, 'conversations'], { env: env() });
    expect(loaded).toContain('commander');
    expect(loaded.filter((name) => /nest|sqlite|fastify|kysely|tiktoken|grpc|^ai$/.test(name))).toEqual([]);
  });

  it('has --json in every command, and examples in its help that use real options', () => {
    const leavesOf = (command: Command): Command[] =>
      command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
    for (const command of leavesOf(createProgram(false))) {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      const [options = '', examples = ''] = help.split('Examples:');
      expect(examples, command.name()).toMatch(new RegExp(`turnlog (\\w+ )?${command.name()}`));
      for (const flag of ['--json', ...(examples.match(/--[a-z-]+/g) ?? [])])
        expect(options, command.name()).toContain(flag);
    }
  });

  it.each([
    [2, ['turns'], "missing required argument 'conversation'"],
    [2, ['turns', 'a', '--last', '1e3'], 'whole number'],
    [2, ['conversations', '--since', '01/02/2026'], 'ISO 8601'],
    [3, ['show', 'nobody'], 'conversation'],
    [6, ['show', 'a', '--url', 'http://127.0.0.1:0'], '127.0.0.1:0'],
  ])('exits with %i for %j', async (code, args, cause) => {
    expect(await run(...args)).toEqual({ code, stdout: '', stderr: expect.stringContaining(cause) });
  });

  it.each([
    ['not_found', ['show', 'nobody']],
    ['invalid_request', ['show', 'a', '--no-such-option']],
  ])('reports %s as JSON under --json', async (code, args) => {
    expect(JSON.parse((await run(...args, '--json')).stderr)).toMatchObject({ code });
  });

  it('lists up to --limit, and says so only if there are more', async () => {
    for (const id of ['limit-1', 'limit-2'])
      await used.turnlog.conversation(id).putConversation({ userId: 'lim' });
    const list = ['conversations', '--user', 'lim', '--limit'];
    const { stdout, stderr } = await run(...list, '1', '--json');
    expect(JSON.parse(stdout).conversations).toHaveLength(1);
    expect(stderr).toBe('There are more. Raise --limit to see them.\n');
    expect((await json(...list, '2')).conversations).toHaveLength(2);
  });

  it("keeps users' text from driving the terminal", async () => {
    const controls = '\u001B[2J\u009B31m\u202E\r\u0007';
    const id = `odd${controls}`;
    const { chat } = await withFaultySummary(id, `Never print ${controls} on the screen.`);
    await chat.addPin({ text: controls });
    const commands = [
      ['conversations'],
      ['turns', id],
      ['turns', id, '--json'],
      ['prompt', id],
      ['pins', id],
      ['search', id, 'screen'],
      ['drift', id],
    ];
    for (const command of commands) {
      const { stdout } = await run(...command);
      expect(stdout).toContain('\\u009b31m');
      expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\u202E]/u);
    }
  });

  it('ends quietly when its reader leaves', async () => {
    await used.turnlog.conversation('long').appendMessages({ messages: exchanges(1500) });
    const child = spawnNode([builtCommand, 'turns', 'long'], env());
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    child.stdout.once('data', () => child.stdout.destroy());
    expect([(await once(child, 'close'))[0], stderr]).toEqual([0, '']);
  });
});

describe('reading and writing', () => {
  it('appends, pins, and shows the prompt with its receipt', async () => {
    await run('append', 'chat', 'Deploy to staging.', '--user', 'alice');
    await run('append', 'chat', 'Done.', '--role', 'assistant');
    const { pinId } = await json('pin', 'chat', 'Answer in English.');
    expect((await run('conversations', '--user', 'alice')).stdout).toMatch(
      /^CONVERSATION +USER +TURNS.*\nchat +alice +1 /,
    );
    expect((await run('turns', 'chat', '--last', '1')).stdout).toMatch(
      /^Turn 1\n +user.*\n +Deploy to staging\.\n +assistant.*\n +Done\.\n$/,
    );
    const { stdout } = await run('prompt', 'chat', '--budget', '200', '--record');
    expect(stdout).toMatch(/Answer in English[^]*Deploy to staging[^]*Tokens +\d+ of 200/);
    await run('unpin', 'chat', pinId);
    expect(await json('pins', 'chat')).toEqual({ pins: [] });
    expect((await run('replay', 'chat')).stdout).toBe(
      `${stdout}\nExact: this is the prompt that was answered.\n`,
    );
    expect((await json('receipts', 'chat')).receipts).toHaveLength(1);
  });
});

describe('repairing', () => {
  it('prints a repair that a shell can run, and leaves a case', async () => {
    const { summaryId } = await withFaultySummary('my chat');
    const drift = await run('drift', 'my chat');
    expect(drift).toMatchObject({ code: 1, stdout: expect.stringContaining(rule) });
    const pasted = drift.stdout.trim().split('\n').at(-1)!.replace('turnlog', '"$NODE" "$MAIN"');
    const repaired = await promisify(exec)(pasted, {
      env: { ...env(), NODE: process.execPath, MAIN: builtCommand },
    });
    expect(repaired.stdout).toMatch(/Status +succeeded/);
    expect((await run('drift', 'my chat')).code).toBe(0);
    expect((await run('summaries', 'my chat', summaryId)).stdout).toMatch(
      /Revision 1[^]*They ran checks[^]*Revision 2[^]*Ann's approval/,
    );
    expect(await run('cases', 'my chat')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 passed, 0 failed.'),
    });
    expect(
      (await run('repair', 'my chat', summaryId, '--reason', 'Again', '--expected-revision', '1')).code,
    ).toBe(4);
  });

  it('has explain suggest the whole sentence, also over several lines', async () => {
    const sentence = 'My dentist is Dr. Okafor, at\n12 Elm St.\nLeeds';
    const { chat } = await withFaultySummary('dentist', `Hello. ${sentence}`);
    const { stdout } = await run('explain', 'dentist', 'my dentist');
    const pasted = stdout.split('To repair:')[1]!.replace('turnlog', '"$NODE" "$MAIN"');
    await promisify(exec)(pasted, { env: { ...env(), NODE: process.execPath, MAIN: builtCommand } });
    expect((await chat.listRepairs()).repairs).toMatchObject([
      { status: 'succeeded', mustInclude: [sentence] },
    ]);
  });

  it('prints how to retry a failed repair', async () => {
    const { chat, summaryId } = await withFaultySummary('failing');
    // Every summary names who said its quotes.
    const impossible = ['--reason', 'Lost', '--must-include', rule, '--must-not-include', 'User'];
    const failed = await run('repair', 'failing', summaryId, ...impossible);
    expect(failed.code).toBe(1);
    const [, ...retry] = failed.stdout.split('To retry:')[1]!.trim().split(' ');
    expect(await json(...retry, '--no-wait')).toMatchObject({ status: 'running', mustInclude: [rule] });
    await chat.deleteConversation();
  });

  it('exits with 1 when the summarizer fails a case', async () => {
    const { chat, summaryId } = await withFaultySummary('picky');
    await chat.repairSummary({
      summaryId,
      reason: 'Keep it',
      mustInclude: ['How did check 7 go?'],
      wait: true,
    });
    expect(await run('cases')).toMatchObject({ code: 1, stdout: expect.stringMatching(/picky .*FAILED/) });
  });
});

describe('erasing', () => {
  it.each([
    ['delete', 'secret'],
    ['redact', 'secret', '--text', '5521', '--reason', 'A code'],
  ])('%s takes no yes from a pipe', async (...args) => {
    const chat = used.turnlog.conversation('secret');
    await chat.appendMessages({ messages: [{ role: 'user', content: 'The gate code is 5521.' }] });
    expect(await turnlog(args, { env: env(), input: 'y\n' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--yes'),
    });
    expect((await run('turns', 'secret')).stdout).toContain('5521');
    expect((await run(...args, '--yes')).code).toBe(0);
    expect((await run('turns', 'secret')).stdout).not.toContain('5521');
  });

  it('says what a redaction erased, and offers --loose where it found nothing', async () => {
    await used.turnlog.conversation('card').addPin({ text: 'Card 4111-1111' });
    const redact = ['redact', 'card', '--text', '4111 1111', '--reason', 'A card', '--yes'];
    expect((await run(...redact)).stdout).toMatch(/^Erased +nothing: the text was not found\..*--loose/);
    expect((await run(...redact, '--loose')).stdout).toMatch(/^Erased +1 pin\n/);
  });

  it('prints and exports a long number as it was sent', async () => {
    const id = '12345678901234567891';
    const input = new JsonText(`{"order":${id}}`);
    const chat = used.turnlog.conversation('long-number');
    await chat.putConversation({ userId: 'nat', metadata: input });
    const messages = [
      { role: 'user', content: 'Where is my order?' },
      { role: 'assistant', content: [{ type: 'tool_use', id: 'call_1', name: 'find', input }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_1', content: 'Shipped.' }] },
    ];
    await chat.appendMessages({ format: 'anthropic', messages });
    const commands = [
      ['show', 'long-number'],
      ['turns', 'long-number'],
      ['turns', 'long-number', '--last', '1', '--json'],
      ['events', 'long-number', '--json'],
      ['export', '--user', 'nat'],
    ];
    for (const args of commands) {
      const { stdout } = await run(...args);
      expect(new Set(stdout.match(/1234567890\d+/g)), args.join(' ')).toEqual(new Set([id]));
    }
  });

  it("exports a user's conversations, then erases them", async () => {
    for (const id of ['b1', 'b2'])
      await used.turnlog.conversation(id).appendMessages({ messages: exchanges(1), userId: 'bob' });
    expect((await json('export', '--user', 'bob')).conversations).toHaveLength(2);
    expect((await run('delete', '--user', 'bob', '--yes')).stdout).toMatch(
      /^Erased 2 conversations\.\nErasure id: era_\w{24}\n$/,
    );
    expect(await json('export', '--user', 'bob')).toEqual({ userId: 'bob', conversations: [] });
  });
});

describe('archives', () => {
  it('verify with no server and import again, also as Windows saves them', async () => {
    const { chat } = await withFaultySummary('archived');
    const { headHash } = await chat.verify();
    const file = join(scratchFolder(), 'chat.jsonl');
    await run('export', 'archived', '--output', file);
    expect(statSync(file).mode & 0o077).toBe(0);
    expect((await run('export', 'archived', '--output', file)).code).toBe(2);

    const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
    writeFileSync(file, lines.toSpliced(3, 1).join('\n'));
    expect(await turnlog(['verify', '--file', file])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('BROKEN'),
    });
    writeFileSync(file, `\uFEFF${lines.join('\r\n\r\n')}`);
    expect((await turnlog(['verify', '--file', file, '--head-hash', headHash.toUpperCase()])).code).toBe(0);
    await chat.deleteConversation();
    expect(await json('import-archive', file)).toMatchObject({ ok: true, headHash });
    expect((await chat.getConversation()).lastTurn).toBe(16);
  });
});
