import type { ResponseOf } from '#contracts';
import { casesOf, publicId, type Repair, retireCase, standingQuotes } from '#conversation';
import { Commits, Conversations, HandlesCommand, HandlesQuery, pageOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { readCheckWords } from '../summaries/summary-task.js';

export type CaseView = ResponseOf<'listCases'>['cases'][number];

/** Holds only the checks that have not retired. */
export async function caseView(conversation: Conversation, repair: Repair): Promise<CaseView> {
  const { state } = conversation;
  const { repairId, summaryId } = repair;
  const words = await readCheckWords(conversation, [
    { repairId, quotes: standingQuotes(state, repair), forbids: true },
  ]);
  return {
    repairId: publicId(state, 'repair', repairId),
    summaryId: publicId(state, 'summary', summaryId),
    mustInclude: words.mustInclude.map(({ quote }) => quote),
    mustNotInclude: [...words.mustNotInclude],
  };
}

@HandlesQuery('listCases')
export class ListCasesHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute(call: Call<'listCases'>): Promise<ResponseOf<'listCases'>> {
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

@HandlesCommand('retireCase')
export class RetireCaseHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'retireCase'>): Promise<ResponseOf<'retireCase'>> {
    const { repairId } = call.request;
    await this.commits.change(call, { decide: ({ state }) => retireCase(state, repairId) });
    return { repairId };
  }
}
