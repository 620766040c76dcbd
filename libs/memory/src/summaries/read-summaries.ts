import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf, Settings } from '#contracts';
import { findSummary, publicId, type Summary, versionsOf } from '#conversation';
import { ApiQuery } from '../api/call.js';
import { pageOf, type PageRequest } from '../api/paging.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { PastStates } from '../conversations/past-states.js';
import { TenantSettings } from '../profile/tenant-settings.js';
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

export class ListSummaries extends ApiQuery<'listSummaries'> {}

@QueryHandler(ListSummaries)
export class ListSummariesHandler implements IQueryHandler<ListSummaries> {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call }: ListSummaries): Promise<ResponseOf<'listSummaries'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const state = await this.pastStates.of(conversation, request);
    const summaries = state.summaries
      .all()
      .filter((summary) => !request.status || statusOf(summary) === request.status);
    const page = await summaryPage(conversation, await this.settings.of(conversation), summaries, request);
    return state === conversation.state ? page : { ...page, failures: [] };
  }
}

export class GetSummary extends ApiQuery<'getSummary'> {}

@QueryHandler(GetSummary)
export class GetSummaryHandler implements IQueryHandler<GetSummary> {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute({ call }: GetSummary): Promise<ResponseOf<'getSummary'>> {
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
