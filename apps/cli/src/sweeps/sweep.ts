import { type Command, Option } from 'commander';
import type { Request, Turnlog } from '#client';
import { collect, sweepActions } from '#contracts';
import { waitFor } from '../summaries/wait-for.js';
import { clientCommand, type ClientOptions, connect, urlArguments } from '../terminal/command.js';
import { failUnless, usageError } from '../terminal/exit.js';
import { note, print, printJson, report, reportList, withProgress } from '../terminal/output.js';
import { commandLine, excerpt } from '../terminal/text.js';
import { filterOf, findingsTable, type Sweep, sweepText } from './sweep-text.js';

type StartOptions = ClientOptions & Omit<Request<'startSweep'>, 'reason'> & { readonly reason?: string };

const pollMs = 1000;
const findingsAfterSweep = 20;

export function addSweepCommand(program: Command): void {
  const sweep = program
    .command('sweep')
    .summary('Find summaries in every conversation, and report, invalidate or rebuild them')
    .description('Find summaries in every conversation. With no command\'s name, it is "sweep start".');

  clientCommand(sweep, 'start', {
    summary: 'Start a sweep of the summaries that pass every given filter',
    details: 'Exits with 1 unless it succeeds. Interrupting the command does not stop the sweep.',
    examples: [
      'sweep start --summarizer-version BAD_VERSION',
      'sweep --text "approved for a full refund" --action invalidate --reason "Bad release"',
      'sweep --since 2026-03-01T09:00Z --until 2026-03-01T11:30Z --action rebuild --reason "Bad release"',
    ],
    isDefault: true,
  })
    .option('--summarizer-version <version>', 'those that this version wrote')
    .option('--text <text>', 'those that hold this text, in any letter case and spacing')
    .option('--since <time>', 'those written at this ISO 8601 time or later')
    .option('--until <time>', 'those written at this time or earlier')
    .addOption(
      new Option('--action <action>', 'what to do with them').choices(sweepActions).default('report'),
    )
    .option('--reason <text>', 'why, for the audit trail (required, except for a report)')
    .option('--include-replaced', 'in a report, also the revisions that were replaced')
    .option('--no-wait', 'start it and return')
    .action(start);

  clientCommand(sweep, 'list', { summary: 'List sweeps, newest first', examples: ['sweep list'] }).action(
    async (options: ClientOptions) => {
      const rows = await collect(connect(options).all('listSweeps'));
      reportList(
        options,
        { name: 'sweeps', rows, ifEmpty: 'No sweeps.' },
        {
          sweep: (row) => row.sweepId,
          action: (row) => row.action,
          status: (row) => row.status,
          conversations: (row) => row.conversations,
          started: (row) => row.startedAt,
          filter: (row) => excerpt(filterOf(row), 40),
          reason: (row) => excerpt(row.reason, 40),
        },
      );
    },
  );

  clientCommand(sweep, 'show <sweep>', {
    summary: 'Show a sweep, with all that it has found',
    examples: ['sweep show SWEEP_ID', 'sweep show SWEEP_ID --json'],
  }).action(async (sweepId: string, options: ClientOptions) => {
    const turnlog = connect(options);
    const shown = await turnlog.getSweep({ sweepId });
    const findings = await collect(turnlog.all('listFindings', { sweepId }));
    report(options, { ...shown, findings }, () => `${sweepText(shown)}\n\n${findingsTable(findings)}`);
  });

  clientCommand(sweep, 'cancel <sweep>', {
    summary: 'Stop a sweep',
    details: 'What it has changed stays changed.',
    examples: ['sweep cancel SWEEP_ID'],
  }).action(async (sweepId: string, options: ClientOptions) => {
    const cancelled = await connect(options).cancelSweep({ sweepId });
    report(options, cancelled, () => sweepText(cancelled));
  });
}

async function start(options: StartOptions): Promise<void> {
  const { summarizerVersion, text, since, until, action, includeReplaced } = options;
  if ([summarizerVersion, text, since, until].every((filter) => filter === undefined))
    throw usageError(
      'Give --summarizer-version, --text, --since or --until. "turnlog sweep list" lists sweeps.',
    );
  const { reason = action === 'report' ? 'A report.' : undefined } = options;
  if (reason === undefined) throw usageError(`--action ${action} needs a --reason, for the audit trail.`);

  const turnlog = connect(options);
  if (action === 'rebuild' && text === undefined) await warnIfStillConfigured(turnlog, summarizerVersion);
  const started = await turnlog.startSweep({
    summarizerVersion,
    text,
    since,
    until,
    action,
    reason,
    includeReplaced,
  });
  if (!options.wait) return report(options, started, () => sweepText(started));
  const { sweepId } = started;
  if (!options.json)
    note(`Started. To stop it: ${commandLine('sweep', 'cancel', sweepId, ...urlArguments(options))}`);
  const ended = await untilEnded(turnlog, started);
  failUnless(ended.status === 'succeeded');
  if (options.json) return printJson(ended);

  const { findings, nextCursor } = await turnlog.listFindings({ sweepId, limit: findingsAfterSweep });
  print(`${sweepText(ended)}\n\n${findingsTable(findings)}`);
  if (nextCursor) print(`For the rest: ${commandLine('sweep', 'show', sweepId, ...urlArguments(options))}`);
}

/** The call that waits also does the work, on a server that has no workers. The polls only show its progress. */
function untilEnded(turnlog: Turnlog, started: Sweep): Promise<Sweep> {
  const { sweepId } = started;
  return withProgress('Sweeping', async (update) => {
    const showProgress = ({ examined, candidates }: Sweep): void =>
      update(candidates === undefined ? '' : `${examined} of ${candidates} conversations`);
    const polls = setInterval(() => void turnlog.getSweep({ sweepId }).then(showProgress, () => {}), pollMs);
    try {
      let sweep = started;
      while (sweep.status === 'running')
        sweep = await waitFor((options) => turnlog.getSweep({ sweepId, wait: true }, options));
      return sweep;
    } finally {
      clearInterval(polls);
    }
  });
}

/** It is allowed, since a model can have a bad hour under a good version. */
async function warnIfStillConfigured(turnlog: Turnlog, summarizerVersion: string | undefined): Promise<void> {
  if (summarizerVersion !== undefined && summarizerVersion === (await turnlog.listSummarizers()).current)
    note('The server still runs this version, so the rebuild may write the same fault again.');
}
