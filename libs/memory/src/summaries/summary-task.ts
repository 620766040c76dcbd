import { redactionMark, type Settings } from '#contracts';
import {
  type Check,
  type CheckWords,
  dateOf,
  failureOf,
  mergeWords,
  repairContentSchema,
  type Summary,
  type SummaryContent,
  summaryContentSchema,
  type SummaryJob,
  turnsCoveredBy,
} from '#conversation';
import { refusalCodes } from '#summarizer';
import type { RequiredQuote, SourceSummary, SummaryTask } from '#summarizer';
import type { Conversation } from '../core/index.js';
import { readSources } from './read-sources.js';
import { failureDetail } from './summary-view.js';

/** Below this, a summary's headings alone could outweigh its source. */
const minSourceTokens = 64;

/** Reads the text that a job needs, which never includes the summary that it replaces. */
export async function taskOf(
  conversation: Conversation,
  job: SummaryJob,
  settings: Settings,
): Promise<SummaryTask> {
  const { state } = conversation;
  const { target, sources, checks } = job;
  const coveredTokens = turnsCoveredBy(state, target).reduce(
    (sum, [first, last]) => sum + state.transcript.tokensIn(first, last),
    0,
  );
  const readTokens = [...sources.turns, ...sources.inputs.map(({ current }) => current)].reduce(
    (sum, { tokens }) => sum + tokens,
    0,
  );
  const failure = failureOf(state, target);
  const wasRefused = failure && refusalCodes.some((code) => code === failure.code);
  return {
    ...(await readSources(conversation, sources.turns)),
    inputs: await sourceSummaries(conversation, sources.inputs),
    // With no source left, only an operator's text is possible, and it has nothing to be smaller than.
    sourceTokens:
      readTokens === 0 ? Number.MAX_SAFE_INTEGER : Math.max(minSourceTokens, coveredTokens, readTokens),
    summaryTokens: settings.summaryTokens,
    proseTokens: settings.proseTokens,
    ...(await readCheckWords(conversation, checks)),
    wantsMemories: settings.userMemory && state.head.userRevision !== undefined,
    lastRefusal: wasRefused ? await failureDetail(conversation, failure) : undefined,
  };
}

export async function contentOf(
  conversation: Conversation,
  { current }: Summary,
): Promise<SummaryContent | undefined> {
  return (await conversation.contents.readOne(current.revision))?.as(summaryContentSchema);
}

async function sourceSummaries(
  conversation: Conversation,
  summaries: readonly Summary[],
): Promise<SourceSummary[]> {
  const sources: SourceSummary[] = [];
  for (const summary of summaries) {
    const content = await contentOf(conversation, summary);
    if (content) sources.push({ firstTurn: summary.firstTurn, lastTurn: summary.lastTurn, content });
  }
  return sources;
}

/** The quotes and phrases of the checks. One that a redaction has masked can no longer be met, and is left out. */
export async function readCheckWords(
  conversation: Conversation,
  checks: readonly Check[],
): Promise<CheckWords> {
  const mustInclude: RequiredQuote[] = [];
  const mustNotInclude: string[] = [];
  for (const { repairId, quotes, forbids } of checks) {
    const words = (await conversation.contents.readOne(repairId))?.as(repairContentSchema);
    if (!words) continue;
    if (forbids)
      mustNotInclude.push(...words.mustNotInclude.filter((phrase) => !phrase.includes(redactionMark)));
    for (const { index, turn, role, source } of quotes) {
      const quote = words.mustInclude[index] ?? redactionMark;
      const said = (await conversation.contents.readOne(source))?.asMessage;
      if (!said || quote === redactionMark || !said.message.passages.some(({ text }) => text.includes(quote)))
        continue;
      mustInclude.push({ quote, turn, role, speaker: said.message.speaker, date: dateOf(said.entry.sentAt) });
    }
  }
  return mergeWords({ mustInclude, mustNotInclude });
}
