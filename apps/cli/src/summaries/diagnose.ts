import type { Command } from 'commander';
import type { Answer } from '#client';
import { previewGaps } from '#contracts';
import {
  clientCommand,
  type ClientOptions,
  connect,
  positiveNumber,
  urlArguments,
} from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { report, withProgress } from '../terminal/output.js';
import { fields, table } from '../terminal/table.js';
import { commandLine } from '../terminal/text.js';

type Lost = Answer<'drift'>['lost'];

export function addDiagnoseCommands(program: Command): void {
  clientCommand(program, 'explain <conversation> <phrase...>', {
    summary: 'Say where a phrase was said, and why it is not in the prompt',
    examples: ['explain chat-42 "needs approval"'],
  })
    .option('--budget <tokens>', 'of the prompt (default: as in the last recorded one)', positiveNumber)
    .action(async (conversationId: string, words: string[], options: ClientOptions & { budget?: number }) => {
      const request = { conversationId, text: words.join(' '), budget: options.budget };
      const answer = await connect(options).explain(request);
      const { summaryId, sentence, sentenceInPrompt } = answer;
      const lost = summaryId && sentence && !sentenceInPrompt ? [{ summaryId, quote: sentence }] : [];
      report(options, answer, () => explanationText(answer) + remedyText(conversationId, lost, options));
    });

  clientCommand(program, 'drift <conversation>', {
    summary: 'List the constraints that summaries have lost',
    details: 'Exits with 1 if there are any.',
    examples: ['drift chat-42'],
  }).action(async (conversationId: string, options: ClientOptions) => {
    const answer = await withProgress('Comparing', () =>
      connect(options).drift({ conversationId }, { timeoutMs: Infinity }),
    );
    failUnless(answer.lost.length === 0);
    report(options, answer, () => driftText(answer.lost) + remedyText(conversationId, answer.lost, options));
  });
}

export function explanationText(answer: Answer<'explain'>): string {
  return fields({
    Cause: answer.cause,
    Why: answer.detail,
    'Said in turn': answer.sourceTurns.join(', '),
    Sentence: answer.sentence,
    'Said in conversation': answer.conversationId,
    Memory: answer.memoryId,
    Summary: answer.summaryId,
    'Prompts without it': answer.receiptIds.join(', '),
    'Not reproduced': answer.basis.notReproduced.map((gap) => previewGaps[gap]).join(' '),
    Warning:
      answer.basis.requiredTokens &&
      `No prompt fits the budget of ${answer.basis.budget}: it needs ${answer.basis.requiredTokens} tokens.`,
  });
}

export function driftText(lost: Lost): string {
  return table(
    lost,
    { summary: (row) => row.summaryId, turn: (row) => row.turn, 'lost constraint': (row) => row.quote },
    'No constraint is lost.',
  );
}

function remedyText(
  conversationId: string,
  lost: readonly Omit<Lost[number], 'turn'>[],
  { url }: ClientOptions,
): string {
  const quotes = new Map<string, string[]>();
  for (const { summaryId, quote } of lost) quotes.set(summaryId, [...(quotes.get(summaryId) ?? []), quote]);
  const commands = Array.from(quotes, ([summaryId, texts]) =>
    repairCommand(conversationId, summaryId, texts, url),
  );
  // Only a command's first line is indented, since a quote may run over several.
  return commands.length === 0 ? '' : ['\n\nTo repair:', ...commands].join('\n  ');
}

export function repairCommand(
  conversationId: string,
  summaryId: string,
  quotes: readonly string[],
  url?: string,
): string {
  const options = [
    '--reason',
    'Lost a constraint',
    // A carriage return survives neither printing nor pasting, so such a quote is required line by line.
    ...quotes.flatMap((quote) => quote.split(/\s*\r\s*/)).flatMap((quote) => ['--must-include', quote]),
    ...urlArguments({ url }),
  ];
  // An id must never be taken for an option, such as another --url.
  return conversationId.startsWith('-')
    ? commandLine('repair', ...options, '--', conversationId, summaryId)
    : commandLine('repair', conversationId, summaryId, ...options);
}
