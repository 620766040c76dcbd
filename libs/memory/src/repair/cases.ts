import { CommandHandler, type ICommandHandler, type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { casesOf, publicId, type Repair, retireCase, standingQuotes } from '#conversation';
import { ApiCommand, ApiQuery } from '../api/call.js';
import { pageOf } from '../api/paging.js';
import { Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { wordsOf } from '../summaries/summary-task.js';

export type CaseView = ResponseOf<'listCases'>['cases'][number];

/** Holds only the checks that have not retired. */
export async function caseView(conversation: Conversation, repair: Repair): Promise<CaseView> {
  const { state } = conversation;
  const { repairId, summaryId } = repair;
  const words = await wordsOf(conversation, [
    { repairId, quotes: standingQuotes(state, repair), forbids: true },
  ]);
  return {
    repairId: publicId(state, 'repair', repairId),
    summaryId: publicId(state, 'summary', summaryId),
    mustInclude: words.mustInclude.map(({ quote }) => quote),
    mustNotInclude: [...words.mustNotInclude],
  };
}

export class ListCases extends ApiQuery<'listCases'> {}

@QueryHandler(ListCases)
export class ListCasesHandler implements IQueryHandler<ListCases> {
  constructor(private readonly conversations: Conversations) {}

  async execute({ call }: ListCases): Promise<ResponseOf<'listCases'>> {
    const conversation = await this.conversations.get(call);
    const { items, nextCursor } = pageOf(
      casesOf(conversation.state),
      call.request,
      ({ repairId }) => repairId,
    );
    const cases = await Promise.all(items.map((repair) => caseView(conversation, repair)));
    return { cases: cases.filter(hasChecks), nextCursor };
  }
}

export function hasChecks({ mustInclude, mustNotInclude }: CaseView): boolean {
  return mustInclude.length + mustNotInclude.length > 0;
}

export class RetireCase extends ApiCommand<'retireCase'> {}

@CommandHandler(RetireCase)
export class RetireCaseHandler implements ICommandHandler<RetireCase> {
  constructor(private readonly commits: Commits) {}

  async execute({ call }: RetireCase): Promise<ResponseOf<'retireCase'>> {
    const { repairId } = call.request;
    await this.commits.change(call, { decide: ({ state }) => retireCase(state, repairId) });
    return { repairId };
  }
}
