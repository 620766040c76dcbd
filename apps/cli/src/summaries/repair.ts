import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { ConversationHandle, Item } from '#client';
import { collect } from '#contracts';
import {
  clientCommand,
  type ClientOptions,
  connect,
  positiveNumber,
  repeated,
  urlArguments,
} from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { report, reportList, withProgress } from '../terminal/output.js';
import { fields } from '../terminal/table.js';
import { commandLine, count, excerpt, indent } from '../terminal/text.js';

type Repair = Item<'listRepairs'>;

type ReasonOptions = ClientOptions & { readonly reason: string; readonly expectedRevision?: number };
type WaitOptions = ClientOptions & { readonly wait: boolean };

interface RepairOptions extends ReasonOptions, WaitOptions {
  readonly mustInclude?: string[];
  readonly mustNotInclude?: string[];
  readonly text?: string;
  readonly keepChecks: boolean;
}

const reasonOption = ['--reason <text>', 'why, for the audit trail (required)'] as const;
const revisionOption = [
  '--expected-revision <n>',
  'refuse unless the summary is at this revision',
  positiveNumber,
] as const;
const noWaitOption = ['--no-wait', 'start it and return'] as const;
const exitDetails = 'Exits with 1 if it fails, or if source turns are missing.';
const maxPollMs = 1000;

export function addRepairCommands(program: Command): void {
  addRepairCommand(program, 'repair', 'Rebuild a summary from its turns, then its dependents');
  addRepairCommand(program, 'rebuild', 'Rebuild one summary, and leave its dependents invalid');

  clientCommand(program, 'retry <conversation> <repair>', {
    summary: 'Retry a failed repair, with the same checks',
    details: exitDetails,
    examples: ['retry chat-42 REPAIR_ID'],
  })
    .option(...noWaitOption)
    .action(async (conversationId: string, repairId: string, options: WaitOptions) => {
      const chat = connect(options).conversation(conversationId);
      await reportRepair(chat, await chat.retryRepair({ repairId }), options);
    });

  clientCommand(program, 'invalidate <conversation> <summary>', {
    summary: 'Keep a summary and its dependents out of prompts',
    details: 'They stay out until they are repaired or rebuilt.',
    examples: ['invalidate chat-42 SUMMARY_ID --reason "It invents a deadline"'],
  })
    .requiredOption(...reasonOption)
    .option(...revisionOption)
    .action(async (conversationId: string, summaryId: string, options: ReasonOptions) => {
      const { reason, expectedRevision: expectedSummaryRevision } = options;
      const answer = await connect(options).invalidateSummary({
        conversationId,
        summaryId,
        reason,
        expectedSummaryRevision,
      });
      const { invalidated } = answer;
      report(options, answer, () =>
        [`Invalidated ${count(invalidated.length, 'summary', 'summaries')}.`, ...invalidated].join('\n  '),
      );
    });

  clientCommand(program, 'repairs <conversation>', {
    summary: 'List repairs',
    examples: ['repairs chat-42'],
  }).action(async (conversationId: string, options: ClientOptions) => {
    const repairs = await collect(connect(options).all('listRepairs', { conversationId }));
    const list = { name: 'repairs', rows: repairs, ifEmpty: 'No repairs.' };
    reportList(options, list, {
      repair: (repair) => repair.repairId,
      summary: (repair) => repair.summaryId,
      status: (repair) => repair.status,
      rebuilt: (repair) => repair.rebuilt.length,
      started: (repair) => repair.startedAt,
      reason: (repair) => excerpt(repair.reason, 60),
    });
  });
}

function addRepairCommand(program: Command, name: 'repair' | 'rebuild', summary: string): void {
  clientCommand(program, `${name} <conversation> <summary>`, {
    summary,
    details: exitDetails,
    examples: [
      `${name} chat-42 SUMMARY_ID --reason "Lost a rule" --must-include "Production needs approval."`,
    ],
  })
    .requiredOption(...reasonOption)
    .option('--must-include <quote>', 'a verbatim quote that it must hold; repeatable', repeated)
    .option('--must-not-include <phrase>', 'a phrase that it must not hold; repeatable', repeated)
    .option('--text <text>', 'your own replacement, checked like any other')
    .option('--no-keep-checks', "drop the checks of this summary's earlier repairs")
    .option(...revisionOption)
    .option(...noWaitOption)
    .action(async (conversationId: string, summaryId: string, options: RepairOptions) => {
      const chat = connect(options).conversation(conversationId);
      const { reason, mustInclude, mustNotInclude, text, expectedRevision } = options;
      const request = {
        summaryId,
        reason,
        mustInclude,
        mustNotInclude,
        text,
        keepChecks: options.keepChecks ? undefined : false,
      };
      const started = await chat[`${name}Summary`]({ ...request, expectedSummaryRevision: expectedRevision });
      await reportRepair(chat, started, options);
    });
}

async function reportRepair(chat: ConversationHandle, started: Repair, options: WaitOptions): Promise<void> {
  const repair = options.wait ? await untilEnded(chat, started) : started;
  failUnless(repair.status === 'succeeded' || repair.status === 'running');
  const retry =
    repair.status === 'failed' ? `\n\nTo retry:\n${indent(retryCommand(chat, repair, options))}` : '';
  report(options, repair, () => repairText(repair) + retry);
}

function retryCommand(
  { conversationId }: ConversationHandle,
  { repairId }: Repair,
  options: ClientOptions,
): string {
  const endOfOptions = conversationId.startsWith('-') ? ['--'] : [];
  return commandLine('retry', ...urlArguments(options), ...endOfOptions, conversationId, repairId);
}

/** Polls with no limit of its own, because the server bounds a repair's attempts. */
function untilEnded(chat: ConversationHandle, started: Repair): Promise<Repair> {
  return withProgress('Repairing', async (update) => {
    let repair = started;
    for (let pollMs = 25; repair.status === 'running'; pollMs = Math.min(2 * pollMs, maxPollMs)) {
      update(`${repair.rebuilt.length} of ${repair.invalidated.length} summaries`);
      await sleep(pollMs);
      repair = await chat.getRepair({ repairId: repair.repairId });
    }
    return repair;
  });
}

export function repairText(repair: Repair): string {
  return fields({
    Repair: repair.repairId,
    Status: repair.status,
    Error: repair.error,
    Invalidated: count(repair.invalidated.length, 'summary', 'summaries'),
    Rebuilt: repair.rebuilt
      .map(({ summaryId, summaryRevision }) => `${summaryId} revision ${summaryRevision}`)
      .join(', '),
    'Blocked by':
      repair.blockedBy.length > 0 ? `${repair.blockedBy.join(', ')} (invalid: repair that too)` : undefined,
    'Missing turns': repair.missingTurns.join(', '),
    Reached: `${count(repair.affectedPrompts, 'recorded prompt')} before the repair`,
  });
}
