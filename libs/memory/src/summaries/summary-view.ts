import { type ResponseOf, type Settings, timeOf } from '#contracts';
import {
  failedRepairsOf,
  type Failure,
  fromRuns,
  type Invalidation,
  type InvalidationCause,
  isValid,
  publicId,
  type Span,
  standingFailures,
  type Summary,
  type SummaryContent,
  summaryContentSchema,
  type SummaryInput,
  type SummaryVersion,
  type Tagged,
} from '#conversation';
import {
  type Conversation,
  conversationIdOf,
  type ReadableConversation,
  textSchemas,
} from '../core/index.js';

export type SummaryView = ResponseOf<'publishSummary'>;
type FailureView = ResponseOf<'listSummaries'>['failures'][number];

const reasons: Record<InvalidationCause, string> = {
  command: 'It was invalidated by hand.',
  repair: 'A repair replaces it.',
  edit: 'One of its source turns changed.',
  rewind: 'Some of its source turns were retracted.',
  redaction: 'Some of its sources were redacted.',
  retention: 'Some of its source turns expired.',
};

const roleNames: Partial<Record<string, string>> = { assistant: 'Assistant', tool: 'Tool' };

export function statusOf(summary: Summary): SummaryView['status'] {
  return isValid(summary) ? 'valid' : 'invalid';
}

export function summaryRefs(state: Tagged, refs: readonly SummaryInput[]): SummaryView['inputs'] {
  return refs.map((ref) => ({ ...ref, summaryId: publicId(state, 'summary', ref.summaryId) }));
}

export async function summaryViews(
  conversation: Conversation,
  summaries: readonly Summary[],
): Promise<SummaryView[]> {
  await conversation.contents.read(summaries.map(({ current }) => current.revision));
  const views: SummaryView[] = [];
  for (const summary of summaries) views.push(await summaryView(conversation, summary));
  return views;
}

export async function summaryView(
  conversation: Conversation,
  { summaryId, firstTurn, lastTurn, span, level, current }: Summary,
  version: SummaryVersion = current,
): Promise<SummaryView> {
  const { state } = conversation;
  const { summaryRevision, sourceHistoryRevision, sourceHash, summarizerVersion, tokens, invalidation } =
    version;
  const content = (await conversation.contents.readOne(version.revision))?.as(summaryContentSchema);
  return {
    conversationId: await conversationIdOf(conversation),
    summaryId: publicId(state, 'summary', summaryId),
    summaryRevision,
    status: invalidation ? 'invalid' : 'valid',
    ...(invalidation && (await invalidationView(conversation, invalidation))),
    firstTurn,
    lastTurn,
    ...spanView(state, span),
    level,
    sourceHistoryRevision,
    sourceHash,
    inputs: summaryRefs(state, version.inputs),
    summarizerVersion,
    text: content?.text ?? '',
    constraints:
      content?.constraints.map(({ quote, turn, role, speaker }) => ({
        quote,
        turn,
        role: role === 'user' ? undefined : role,
        speaker,
      })) ?? [],
    ...proseView(content),
    tokens,
    complete: version.missingTurns.length === 0,
    missingTurns: fromRuns(version.missingTurns),
    erased: content ? undefined : true,
    publishedAt: timeOf(version.publishedAt),
  };
}

function spanView(
  state: Tagged,
  span: Span | undefined,
): Pick<SummaryView, 'firstMessageId' | 'lastMessageId'> {
  if (!span) return {};
  return {
    firstMessageId: publicId(state, 'message', span.firstMessage),
    lastMessageId: publicId(state, 'message', span.lastMessage),
  };
}

/** These lists have no field for a speaker, so a line names its own, and cannot pass for the user's. */
function proseView(
  content: SummaryContent | undefined,
): Pick<SummaryView, 'facts' | 'decisions' | 'openQuestions'> {
  const { facts = [], decisions = [], openQuestions = [], proseDetails = [] } = content ?? {};
  const attributed = (lines: readonly string[], offset: number): string[] =>
    lines.map((line, index) => {
      const { speaker, role = 'user', required } = proseDetails[offset + index] ?? {};
      const name = speaker ?? roleNames[role];
      // A caller looks for a required quote word for word.
      return name === undefined || required ? line : `${name}: ${line}`;
    });
  return {
    facts: attributed(facts, 0),
    decisions: attributed(decisions, facts.length),
    openQuestions: attributed(openQuestions, facts.length + decisions.length),
  };
}

async function invalidationView(
  conversation: Conversation,
  { cause, causedBy, revision }: Invalidation,
): Promise<Pick<SummaryView, 'cause' | 'reason' | 'causedBy'>> {
  const given =
    cause === 'command' || cause === 'repair' ? await conversation.contents.readOne(revision) : undefined;
  const reason = given?.as(textSchemas.reason).reason ?? reasons[cause];
  return { cause, reason, causedBy: publicId(conversation.state, 'summary', causedBy) };
}

export async function failureDetail(
  conversation: ReadableConversation,
  { revision, code }: Failure,
): Promise<string> {
  return (await conversation.contents.readOne(revision))?.as(textSchemas.failure).detail ?? code;
}

export function failureViews(conversation: ReadableConversation, settings: Settings): Promise<FailureView[]> {
  const { state } = conversation;
  return Promise.all(
    standingFailures(state, settings).map(async (failure) => {
      const { firstTurn, lastTurn, span, summaryId, code, attempts, failedAt, retryAt, willRetry } = failure;
      const held = willRetry || summaryId === undefined ? undefined : state.summaries.get(summaryId);
      const repair = held && failedRepairsOf(state, held).at(-1);
      return {
        firstTurn,
        lastTurn,
        ...spanView(state, span),
        summaryId: summaryId === undefined ? undefined : publicId(state, 'summary', summaryId),
        code,
        detail: await failureDetail(conversation, failure),
        attempts,
        failedAt: timeOf(failedAt),
        willRetry,
        retryAt: timeOf(retryAt),
        repairId: repair && publicId(state, 'repair', repair.repairId),
      };
    }),
  );
}
