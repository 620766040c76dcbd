import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { ConversationHandle, Item } from '#client';
import { collect } from '#contracts';
import { clientCommand, type ClientOptions, connect, positiveNumber, repeated } from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { report, reportList, withProgress } from '../terminal/output.js';
import { fields } from '../terminal/table.js';
import { count, excerpt } from '../terminal/text.js';

type Repair = Item<'listRepairs'>;

type ReasonOptions = ClientOptions & { readonly reason: string };

interface RepairOptions extends ReasonOptions {
  readonly mustInclude?: string[];
  readonly mustNotInclude?: string[];
  readonly text?: string;
  readonly expectedRevision?: number;
  readonly wait: boolean;
}

const reasonOption = ['--reason <text>', 'why, for the audit trail (required)'] as const;
const maxPollMs = 1000;

export function addRepairCommands(program: Command): void {
  addRepairCommand(program, 'repair', 'Rebuild a summary from its turns, then its dependents');
  addRepairCommand(program, 'rebuild', 'Rebuild one summary, and leave its dependents invalid');

  clientCommand(program, 'invalidate <conversation> <summary>', {
    summary: 'Keep a summary and its dependents out of prompts',
    details: 'They stay out until they are repaired or rebuilt.',
    examples: ['invalidate chat-42 SUMMARY_ID --reason "It invents a deadline"'],
  })
    .requiredOption(...reasonOption)
    .action(async (conversationId: string, summaryId: string, options: ReasonOptions) => {
      const { reason } = options;
      const answer = await connect(options).invalidateSummary({ conversationId, summaryId, reason });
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
    details: 'Exits with 1 if it fails, or if source turns are missing.',
    examples: [
      `${name} chat-42 SUMMARY_ID --reason "Lost a rule" --must-include "Production needs approval."`,
    ],
  })
    .requiredOption(...reasonOption)
    .option('--must-include <quote>', 'a verbatim quote that it must hold; repeatable', repeated)
    .option('--must-not-include <phrase>', 'a phrase that it must not hold; repeatable', repeated)
    .option('--text <text>', 'your own replacement, checked like any other')
    .option('--expected-revision <n>', 'refuse unless the summary is at this revision', positiveNumber)
    .option('--no-wait', 'start it and return')
    .action(async (conversationId: string, summaryId: string, options: RepairOptions) => {
      const chat = connect(options).conversation(conversationId);
      const { reason, mustInclude, mustNotInclude, text, expectedRevision } = options;
      const request = { summaryId, reason, mustInclude, mustNotInclude, text };
      const started = await chat[`${name}Summary`]({ ...request, expectedSummaryRevision: expectedRevision });
      const repair = options.wait ? await untilEnded(chat, started) : started;
      failUnless(repair.status === 'succeeded' || repair.status === 'running');
      report(options, repair, () => repairText(repair));
    });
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
    'Missing turns': repair.missingTurns.join(', '),
    Reached: `${count(repair.affectedPrompts, 'recorded prompt')} before the repair`,
  });
}
