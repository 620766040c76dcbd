import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { Turnlog } from '#client';
import { type ClientOptions, connect, localCommand } from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { note, print, report } from '../terminal/output.js';
import { stopSignal } from '../terminal/stop-signal.js';
import { commandLine, indent } from '../terminal/text.js';
import { leaveUnrepaired, playStory } from './story.js';

const unrepaired = 'try-it';

export function addDemoCommand(program: Command): void {
  localCommand(program, 'demo', {
    summary: 'Watch a summary lose a rule, and one repair bring it back',
    details:
      'It starts a server of its own on a temporary database. Exits with 1 if one of its claims is false.',
    examples: ['demo', 'demo --keep'],
  })
    .option('--keep', 'leave the server running until Ctrl-C, with a fault to repair in the console')
    .addOption(
      new Option('--url <url>', 'use this server instead; the conversation stays there').conflicts('keep'),
    )
    .action(async (options: ClientOptions & { keep?: boolean }) => {
      if (options.url !== undefined)
        return play(connect(options), `demo-${randomBytes(3).toString('hex')}`, options);
      // From here a signal waits for the temporary database to be removed.
      const stopped = stopSignal();
      await withTemporaryServer(async (url) => {
        const turnlog = new Turnlog({ url, apiKey: '' });
        await play(turnlog, 'demo', options);
        if (!options.keep) return;
        await leaveUnrepaired(turnlog.conversation(unrepaired));
        note(`The console is at ${url}/ until you press Ctrl-C.`);
        note(`The conversation "${unrepaired}" still has the fault. Find it and repair it yourself:`);
        note(`  ${url}/#conversation=${unrepaired}&view=why`);
        note(`  ${commandLine('drift', unrepaired, '--url', url)}`);
        await stopped;
      });
    });
}

async function withTemporaryServer(work: (url: string) => Promise<void>): Promise<void> {
  const { readConfig, startServer } = await import('#server');
  const folder = await mkdtemp(join(tmpdir(), 'turnlog-demo-'));
  try {
    // The user's own variables stay out: they may name a real store or a paid model.
    const flags = { port: '0', grpcPort: '0', database: join(folder, 'turnlog.db') };
    const server = await startServer(readConfig({ TURNLOG_LOG_LEVEL: 'silent' }, flags));
    await work(server.url).finally(() => server.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function play(turnlog: Turnlog, conversationId: string, options: ClientOptions): Promise<void> {
  const claims: { claim: string; holds: boolean }[] = [];
  let step = 0;
  for await (const scene of playStory(turnlog.conversation(conversationId))) {
    const made = Object.entries(scene.claims).map(([claim, holds]) => ({ claim, holds }));
    claims.push(...made);
    failUnless(made.every(({ holds }) => holds));
    const verdicts = made.map(({ claim, holds }) => `${holds ? '✓' : '✗ FALSE:'} ${claim}.`).join('\n');
    const body = [scene.shown, verdicts].filter(Boolean).map((text) => indent(text, '   '));
    if (!options.json) print(`${[`${++step}. ${scene.title}`, ...body].join('\n\n')}\n`);
  }
  const failed = claims.filter(({ holds }) => !holds).length;
  report(options, { ok: failed === 0, url: turnlog.url, conversationId, claims }, () =>
    failed === 0
      ? `All ${claims.length} claims were checked against the server's answers.`
      : `${failed} of ${claims.length} claims are false.`,
  );
}
