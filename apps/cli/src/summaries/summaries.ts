import type { Command } from 'commander';
import type { Answer } from '#client';
import { collect } from '#contracts';
import {
  clientCommand,
  type ClientOptions,
  connect,
  type PastOptions,
  withPastOptions,
} from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { note, report, withProgress } from '../terminal/output.js';
import { fields } from '../terminal/table.js';
import { count, historyRange, indent, turnRange } from '../terminal/text.js';
import { drawTree, statusOf } from './draw-tree.js';
import { waitFor } from './wait-for.js';

export function addSummariesCommand(program: Command): void {
  const command = clientCommand(program, 'summaries <conversation> [summary]', {
    summary: 'Draw the summary tree, or show every revision of one summary',
    examples: ['summaries chat-42', 'summaries chat-42 SUMMARY_ID'],
  }).alias('tree');

  withPastOptions(command).action(
    async (conversationId: string, summaryId: string | undefined, options: ClientOptions & PastOptions) => {
      const chat = connect(options).conversation(conversationId);
      const past = { at: options.at, atRevision: options.atRevision };
      if (summaryId !== undefined) {
        const summary = await chat.getSummary({ summaryId, ...past });
        return report(options, summary, () => summaryText(summary));
      }
      const { summaries: first, failures, nextCursor: cursor } = await chat.listSummaries(past);
      const summaries = first.concat(
        cursor ? await collect(chat.all('listSummaries', { ...past, cursor })) : [],
      );
      report(options, { summaries, failures }, () => drawTree(summaries));
      noteFailures(failures);
    },
  );
}

export function addCompactCommand(program: Command): void {
  clientCommand(program, 'compact <conversation>', {
    summary: 'Make the summaries that are due, and wait for them',
    details: 'Exits with 1 if the summarizer keeps failing.',
    examples: ['compact chat-42'],
  }).action(async (conversationId: string, options: ClientOptions) => {
    const turnlog = connect(options);
    const compacted = await withProgress('Summarizing', () =>
      waitFor((call) => turnlog.compact({ conversationId, wait: true }, call)),
    );
    const { done, failures, summaries: first, nextCursor: cursor } = compacted;
    const summaries = first.concat(
      cursor ? await collect(turnlog.all('listSummaries', { conversationId, cursor })) : [],
    );
    failUnless(done);
    const state = done ? 'Nothing more is due' : 'Some work is still due';
    report(
      options,
      { done, summaries, failures },
      () => `${state}. The conversation has ${count(summaries.length, 'summary', 'summaries')}.`,
    );
    noteFailures(failures);
  });
}

function noteFailures(failures: Answer<'listSummaries'>['failures']): void {
  for (const failure of failures) {
    note(
      `Summarizing turns ${historyRange(failure)} has failed ${count(failure.attempts, 'time')}: ${failure.detail}`,
    );
    if (failure.repairId) note(`No attempt follows until you retry the repair ${failure.repairId}.`);
  }
}

function summaryText(summary: Answer<'getSummary'>): string {
  const facts = fields({
    Summary: summary.summaryId,
    Turns: turnRange(summary),
    Messages: summary.firstMessageId && `${summary.firstMessageId} to ${summary.lastMessageId}`,
    Status: statusOf(summary),
    Reason: summary.reason,
    'Caused by': summary.causedBy,
    'Missing turns': summary.missingTurns.join(', '),
    Inputs: summary.inputs.map((input) => input.summaryId).join(', '),
    Dependents: summary.dependents.join(', '),
  });
  const revisions = summary.revisions.map(
    ({ summaryRevision, summarizerVersion, publishedAt, text, erased }) =>
      `${fields({ [`Revision ${summaryRevision}`]: `${publishedAt} by ${summarizerVersion}` })}\n${indent(erased ? '(erased)' : text)}`,
  );
  return [facts, ...revisions].join('\n\n');
}
