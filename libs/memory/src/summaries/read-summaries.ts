import type { ResponseOf, Settings } from '#contracts';
import { findSummary, publicId, type Summary, versionsOf } from '#conversation';
import { Conversations, HandlesQuery, pageOf, PastStates, settingsOf } from '../core/index.js';
import type { Call, Conversation, PageRequest } from '../core/index.js';
import { failureViews, statusOf, summaryView, summaryViews } from './summary-view.js';

export async function summaryPage(
  conversation: Conversation,
  settings: Settings,
  summaries: readonly Summary[],
  request: PageRequest = {},
): Promise<ResponseOf<'listSummaries'>> {
  const { items, nextCursor } = pageOf(summaries, request, ({ summaryId }) => summaryId);
  return {
    summaries: await summaryViews(conversation, items),
    failures: await failureViews(conversation, settings),
    nextCursor,
  };
}

@HandlesQuery('listSummaries')
export class ListSummariesHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute(call: Call<'listSummaries'>): Promise<ResponseOf<'listSummaries'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const state = await this.pastStates.of(conversation, request);
    const summaries = state.summaries
      .all()
      .filter((summary) => !request.status || statusOf(summary) === request.status);
    const page = await summaryPage(conversation, await settingsOf(conversation), summaries, request);
    return state === conversation.state ? page : { ...page, failures: [] };
  }
}

@HandlesQuery('getSummary')
export class GetSummaryHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute(call: Call<'getSummary'>): Promise<ResponseOf<'getSummary'>> {
    const conversation = await this.conversations.get(call);
    const state = await this.pastStates.of(conversation, call.request);
    const summary = findSummary(state, call.request.summaryId);
    const dependents = state.summaries.dependentsOf(summary.summaryId);
    return {
      ...(await summaryView(conversation, summary)),
      revisions: await Promise.all(
        versionsOf(summary).map((version) => summaryView(conversation, summary, version)),
      ),
      dependents: dependents.map(({ summaryId }) => publicId(state, 'summary', summaryId)),
    };
  }
}
