import { invalidField, type Settings } from '#contracts';
import {
  type AskedRepair,
  type Check,
  checksOn,
  type CheckWords,
  decideRepair,
  describeJob,
  failedRepairsOf,
  mergeWords,
  namesOnly,
  operatorTextPublished,
  type Proposed,
  QuoteSearch,
  type QuoteSource,
  type Repair,
  type RepairTexts,
  retireCasesOf,
  type Summary,
  wordsAskedFor,
} from '#conversation';
import { adoptTextTask, checkSummary, SummarizerFailure } from '#summarizer';
import { runCounting, runOnThread, type RunTask } from '#threads';
import { type Conversation, scanMessages } from '../core/index.js';
import { contentOf, readCheckWords, taskOf } from '../summaries/summary-task.js';
import { inheritChecks } from './inherit-checks.js';
import { repairContentOf } from './repair-view.js';

// The rules of a repair are in libs/conversation. These functions read the text that they need.

/** Where each quote was said, in the turns that the summary stands for. Throws for one that never was. */
export async function locateQuotes(
  conversation: Conversation,
  summary: Summary,
  quotes: readonly string[],
): Promise<QuoteSource[]> {
  const search = new QuoteSearch(conversation.state, summary, quotes);
  for await (const { turn, entry, message } of scanMessages(conversation, search.turns())) {
    search.read(turn, entry.revision, message);
    if (search.isDone) break;
  }
  return search.sources();
}

interface RequestedRepair extends Omit<AskedRepair, 'hasText' | 'follows'> {
  /** An operator's replacement, which must pass the same checks as a summarizer's. */
  readonly text?: string;
  /** False drops the checks of the summary's earlier repairs. */
  readonly keepChecks?: boolean;
}

/** The events that start a repair. */
export async function repairEvents(
  conversation: Conversation,
  { text, keepChecks = true, ...command }: RequestedRepair,
  settings: Settings,
  runTask: RunTask = runOnThread,
): Promise<Proposed[]> {
  const { state } = conversation;
  const { summary, resumes } = command;
  const failed = resumes ? [resumes] : failedRepairsOf(state, summary);
  const kept = failed.filter((repair) => repair === resumes || (keepChecks && !repair.caseRetired));
  const asked = {
    ...command,
    ...(await inheritChecks(conversation, command, kept)),
    hasText: text !== undefined,
    follows: failed
      .filter((repair) => repair === resumes || namesOnly(repair, summary))
      .map(({ repairId }) => repairId),
  };
  const retired = keepChecks ? [] : retireCasesOf(state, summary);
  const stands = ({ repairId }: Check): boolean => !retired.some(({ data }) => data.repairId === repairId);
  const texts = await readTexts(conversation, summary, stands);
  const started = await runCounting(() => decideRepair(state, asked, texts, settings.summaryTokens));
  if (text === undefined) return [...retired, started];

  const job = describeJob(state, summary);
  const stored = await taskOf(conversation, { ...job, checks: job.checks.filter(stands) }, settings);
  const task = { ...stored, ...mergeWords(stored, wordsAskedFor(asked)) };
  const content = await runTask(adoptTextTask, { task, text });
  return runCounting(() => {
    try {
      checkSummary(task, content);
    } catch (error) {
      if (!(error instanceof SummarizerFailure)) throw error;
      const mayBeInherited =
        error.code === 'check_failed' && keepChecks && kept.length + job.checks.length > 0;
      const hint = mayBeInherited
        ? " This summary's earlier checks apply too, unless keepChecks is false."
        : '';
      throw invalidField('text', error.message + hint);
    }
    return [...retired, started, operatorTextPublished(job, content)];
  });
}

/** The events that take up a failed repair again, with its reason and its checks. */
export async function retryEvents(
  conversation: Conversation,
  failed: Repair,
  settings: Settings,
): Promise<Proposed[]> {
  const { summaryId, pending, rebuilt, invalidated } = failed;
  const { reason } = await repairContentOf(conversation, failed);
  const retry = {
    summary: conversation.state.summaries.get(summaryId)!,
    content: { reason, mustInclude: [], mustNotInclude: [] },
    quotes: [],
    // Only a rebuild plans less than it invalidates.
    cascade: pending.length + rebuilt.length === invalidated.length,
    resumes: failed,
  };
  return repairEvents(conversation, retry, settings);
}

async function readTexts(
  conversation: Conversation,
  summary: Summary,
  stands: (check: Check) => boolean,
): Promise<RepairTexts> {
  const { state } = conversation;
  const earlierWords = new Map<number, CheckWords>();
  for (const affected of state.summaries.withDependents([summary.summaryId]))
    earlierWords.set(
      affected.summaryId,
      await readCheckWords(conversation, checksOn(state, affected).filter(stands)),
    );
  const inputs = await Promise.all(
    state.summaries.inputsOf(summary).map((input) => contentOf(conversation, input)),
  );
  return { earlierWords, inputs: inputs.filter((input) => input !== undefined) };
}
