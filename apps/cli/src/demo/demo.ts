import { randomBytes } from 'node:crypto';
import { type Command, Option } from 'commander';
import type { Turnlog } from '#client';
import { type ClientOptions, connect, localCommand } from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { note, print, report } from '../terminal/output.js';
import { stopSignal } from '../terminal/stop-signal.js';
import { withTemporaryServer } from '../terminal/temporary.js';
import { commandLine, indent } from '../terminal/text.js';
import { playReturningUser } from './returning-user.js';
import type { Scene } from './scene.js';
import { leaveUnrepaired, playStory } from './story.js';

const unrepaired = 'try-it';

export function addDemoCommand(program: Command): void {
  localCommand(program, 'demo', {
    summary: 'Watch a summary lose a rule, and one repair bring it back',
    details:
      'Then a new chat knows its user from an earlier one, until a redaction. ' +
      'It starts a server of its own on a temporary database. Exits with 1 if one of its claims is false.',
    examples: ['demo', 'demo --keep'],
  })
    .option('--keep', 'leave the server running until Ctrl-C, with a fault to repair in the console')
    .addOption(
      new Option('--url <url>', 'use this server instead; the conversations stay there').conflicts('keep'),
    )
    .action(async (options: ClientOptions & { keep?: boolean }) => {
      if (options.url !== undefined)
        return play(connect(options), `demo-${randomBytes(3).toString('hex')}`, options);
      // From here on, Ctrl-C does not exit until the temporary database is removed.
      const stopped = stopSignal();
      await withTemporaryServer('demo', {}, async (turnlog) => {
        const { url } = turnlog;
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

async function* scenes(turnlog: Turnlog, conversationId: string): AsyncGenerator<Scene> {
  yield* playStory(turnlog.conversation(conversationId));
  yield* playReturningUser(turnlog, conversationId);
}

async function play(turnlog: Turnlog, conversationId: string, options: ClientOptions): Promise<void> {
  const claims: { claim: string; holds: boolean }[] = [];
  let step = 0;
  for await (const scene of scenes(turnlog, conversationId)) {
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
