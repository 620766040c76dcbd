import { invalidField, type Settings } from '#contracts';
import {
  type AskedRepair,
  checksOn,
  type CheckWords,
  decideRepair,
  describeJob,
  mergeWords,
  operatorTextPublished,
  type Proposed,
  QuoteSearch,
  type QuoteSource,
  type RepairTexts,
  type Summary,
  wordsAskedFor,
} from '#conversation';
import { adoptText, checkSummary, SummarizerFailure } from '#summarizer';
import { type Conversation, countInSteps, scanMessages } from '../core/index.js';
import { contentOf, readCheckWords, taskOf } from '../summaries/summary-task.js';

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

/** The events that start a repair. An operator's `text` must pass the same checks as a summarizer's. */
export async function repairEvents(
  conversation: Conversation,
  { text, ...command }: Omit<AskedRepair, 'hasText'> & { readonly text?: string },
  settings: Settings,
): Promise<Proposed[]> {
  const { state } = conversation;
  const asked = { ...command, hasText: text !== undefined };
  const texts = await readTexts(conversation, asked.summary);
  const started = await countInSteps(() => decideRepair(state, asked, texts, settings.summaryTokens));
  if (text === undefined) return [started];

  const job = describeJob(state, asked.summary);
  const stored = await taskOf(conversation, job, settings);
  const task = { ...stored, ...mergeWords(stored, wordsAskedFor(asked)) };
  const content = adoptText(task, text);
  return countInSteps(() => {
    try {
      checkSummary(task, content);
    } catch (error) {
      throw error instanceof SummarizerFailure ? invalidField('text', error.message) : error;
    }
    return [started, operatorTextPublished(job, content)];
  });
}

async function readTexts(conversation: Conversation, summary: Summary): Promise<RepairTexts> {
  const { state } = conversation;
  const earlierWords = new Map<number, CheckWords>();
  for (const affected of state.summaries.withDependents([summary.summaryId]))
    earlierWords.set(affected.summaryId, await readCheckWords(conversation, checksOn(state, affected)));
  const inputs = await Promise.all(
    state.summaries.inputsOf(summary).map((input) => contentOf(conversation, input)),
  );
  return { earlierWords, inputs: inputs.filter((input) => input !== undefined) };
}
