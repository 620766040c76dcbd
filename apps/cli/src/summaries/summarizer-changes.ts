import type { Command } from 'commander';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { report } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { count } from '../terminal/text.js';
import { eachConversation } from './each-conversation.js';
import { waitFor } from './wait-for.js';

export function addCasesCommand(program: Command): void {
  clientCommand(program, 'cases [conversations...]', {
    summary: 'Run the regression cases that repairs have left',
    details: "They run against the server's summarizer, and nothing is published. Exits with 1 if one fails.",
    examples: ['cases', 'cases chat-42 --json'],
  }).action(async (named: string[], options: ClientOptions) => {
    const turnlog = connect(options);
    const runs = await eachConversation(turnlog, { label: 'Running cases', named }, (conversationId) =>
      turnlog.runCases({ conversationId }, { timeoutMs: Infinity }),
    );
    const results = runs.flatMap(({ conversationId, summarizerVersion, results }) =>
      results.map((result) => ({ conversationId, summarizerVersion, ...result })),
    );
    const failed = results.filter((result) => !result.passed).length;
    failUnless(failed === 0);
    report(options, { ok: failed === 0, results }, () => {
      if (results.length === 0)
        return `No cases in ${count(runs.length, 'conversation')}. A repair with a check leaves one.`;
      const rows = table(results, {
        conversation: (result) => result.conversationId,
        case: (result) => result.repairId,
        summary: (result) => result.summaryId,
        result: (result) => (result.passed ? 'passed' : `FAILED: ${result.problems.join(' ')}`),
      });
      return `${rows}\n\n${results.length - failed} passed, ${failed} failed.`;
    });
  });
}

export function addUpgradeCommand(program: Command): void {
  clientCommand(program, 'upgrade [conversations...]', {
    summary: 'Rebuild the summaries that an older summarizer made',
    details:
      "Clients' own summaries stay. Exits with 1 if the summarizer keeps failing; run it again to go on.",
    examples: ['upgrade', 'upgrade chat-42'],
  }).action(async (named: string[], options: ClientOptions) => {
    const turnlog = connect(options);
    const all = await eachConversation(turnlog, { label: 'Upgrading', named }, (conversationId) =>
      waitFor((call) => turnlog.upgradeSummaries({ conversationId, wait: true }, call)),
    );
    const conversations = all.filter(({ summaryIds, done }) => summaryIds.length > 0 || !done);
    const ok = all.every(({ done }) => done);
    failUnless(ok);
    report(options, { ok, conversations }, () =>
      table(
        conversations,
        {
          conversation: (row) => row.conversationId,
          summaries: (row) => row.summaryIds.length,
          to: (row) => row.summarizerVersion,
          result: (row) => (row.done ? 'done' : 'UNFINISHED'),
        },
        `Nothing to upgrade in ${count(all.length, 'conversation')}.`,
      ),
    );
  });
}
