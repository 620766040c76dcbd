import { invalidField, type RequestOf, type Settings, TurnlogError } from '#contracts';
import { checksOn, constraintLine, covers, describeJob, startRepair, summaryPublished } from '#conversation';
import type { Proposed, QuoteSource, Summary } from '#conversation';
import { countTokens } from '#messages';
import { adoptText, checkSummary, SummarizerFailure } from '#summarizer';
import { countInSteps } from '../api/count-in-steps.js';
import type { Conversation } from '../conversations/conversation.js';
import { type CheckWords, contentOf, mergeWords, taskOf, wordsOf } from '../summaries/summary-task.js';

export interface AskedRepair {
  readonly request: RequestOf<'repairSummary'>;
  readonly summary: Summary;
  /** Parallel to `mustInclude`. */
  readonly quotes: readonly QuoteSource[];
  readonly cascade: boolean;
}

/** Refuses a repair that could never pass its own checks, before it invalidates anything. */
export async function decideRepair(
  conversation: Conversation,
  asked: AskedRepair,
  settings: Settings,
): Promise<Proposed[]> {
  const { summary, quotes, cascade } = asked;
  const { reason, mustInclude = [], mustNotInclude = [], text } = asked.request;
  const words = {
    mustInclude: quotes.map(({ turn, role }, index) => ({ quote: mustInclude[index] ?? '', turn, role })),
    mustNotInclude,
  };
  expectStillSaid(conversation, quotes);
  await expectSatisfiable(conversation, summary, words, settings);

  const started = startRepair(conversation.state, {
    summary,
    content: { reason, mustInclude, mustNotInclude },
    quotes,
    lostBelow: await lostBelow(conversation, asked),
    cascade,
    hasText: text !== undefined,
  });
  return text === undefined
    ? [started]
    : [started, await replacement(conversation, { summary, words, text }, settings)];
}

function expectStillSaid({ state }: Conversation, quotes: readonly QuoteSource[]): void {
  for (const { turn, source } of quotes) {
    if (state.transcript.get(turn)?.messages.some(({ revision, erased }) => revision === source && !erased))
      continue;
    throw new TurnlogError('source_changed', `Turn ${turn} changed just now. Read it again, then retry.`);
  }
}

/** The checks of earlier repairs still bind, here and in every dependent. */
async function expectSatisfiable(
  conversation: Conversation,
  summary: Summary,
  words: CheckWords,
  settings: Settings,
): Promise<void> {
  const { state } = conversation;
  for (const bound of state.summaries.withDependents([summary.summaryId])) {
    const { mustInclude, mustNotInclude } = mergeWords(
      await wordsOf(conversation, checksOn(state, bound)),
      words,
    );
    const tokens = await countInSteps(() => countTokens(mustInclude.map(constraintLine).join('\n')));
    if (tokens > settings.summaryTokens) {
      const remedy = 'Quote less, retire a case, or raise summaryTokens.';
      throw invalidField(
        'mustInclude',
        `with those of earlier repairs, the quotes need ${tokens} tokens, and a summary may have ${settings.summaryTokens}. ${remedy}`,
      );
    }
    if (bound !== summary) continue;
    const clash = mustInclude.find(({ quote }) =>
      mustNotInclude.some((phrase) => quote.toLowerCase().includes(phrase.toLowerCase())),
    );
    if (clash)
      throw invalidField(
        'mustNotInclude',
        `forbids part of a quote from turn ${clash.turn} that this repair or an earlier one requires.`,
      );
  }
}

async function lostBelow(
  conversation: Conversation,
  { summary, quotes, request }: AskedRepair,
): Promise<QuoteSource[]> {
  const { summaries } = conversation.state;
  const inputs = await Promise.all(
    summaries.inputsOf(summary).map((input) => contentOf(conversation, input)),
  );
  const own = summaries.ownTurns(summary);
  return quotes.filter(
    ({ turn }, index) =>
      !own.some(([firstTurn, lastTurn]) => covers({ firstTurn, lastTurn }, turn)) &&
      !inputs.some((input) => input?.text.includes(request.mustInclude?.[index] ?? '')),
  );
}

async function replacement(
  conversation: Conversation,
  { summary, words, text }: { summary: Summary; words: CheckWords; text: string },
  settings: Settings,
): Promise<Proposed> {
  const job = describeJob(conversation.state, summary);
  const stored = await taskOf(conversation, job, settings);
  const task = { ...stored, ...mergeWords(stored, words) };
  const content = adoptText(task, text);
  return countInSteps(() => {
    try {
      checkSummary(task, content);
    } catch (error) {
      throw error instanceof SummarizerFailure ? invalidField('text', error.message) : error;
    }
    return summaryPublished(job.target, job.sources, {
      content,
      author: 'operator',
      summarizerVersion: 'operator',
    });
  });
}
