import { Injectable } from '@nestjs/common';
import { allBorrowed, type Borrowed, type ConversationIds } from '#context';
import { hasErrorCode, type Settings } from '#contracts';
import type { Conversation } from '../core/index.js';
import { Recall, type RecalledEverywhere } from '../recall/recall.js';
import type { Loan } from '../user-memory/prompt/loan.js';
import { Loans } from '../user-memory/prompt/loans.js';
import { type AnsweredPrompt, type AskedPrompt, buildPrompt } from './build-prompt.js';
import { LastPrompts } from './last-prompts.js';

/** Each further attempt follows a change to something borrowed. After so many, the prompt borrows nothing. */
const maxBorrowingAttempts = 6;

export interface PromptRequest extends AskedPrompt {
  readonly settings: Settings;
  readonly query?: string;
  /** The prompt is laid out as for a query, and recalls nothing. */
  readonly hasUnknownQuery?: boolean;
  /** A preview is only looked at, so no later prompt keeps its block of memories. */
  readonly use: 'recorded' | 'unrecorded' | 'preview';
}

export interface NextPrompt extends AnsweredPrompt {
  /** Of the conversations that it borrows from. */
  readonly conversationIds: ConversationIds;
}

/** Builds a prompt with what a query recalls, and what the user's other conversations lend. */
@Injectable()
export class PromptBuilder {
  constructor(
    private readonly recall: Recall,
    private readonly loans: Loans,
    private readonly lastPrompts: LastPrompts,
  ) {}

  async build(conversation: Conversation, request: PromptRequest): Promise<NextPrompt> {
    const { settings, options, use } = request;
    const terms = { budget: options.budget, isRecorded: use === 'recorded' };
    const opened = await this.loans.openFor(conversation, settings, terms);
    if (!opened) {
      const recalled = await this.recalled(conversation, request);
      const built = await buildPrompt(conversation, request, { recalled }, this.lastPrompts);
      return { ...built, conversationIds: new Map() };
    }
    const { loan, remember } = opened;
    const prompt = await this.borrowing(conversation, request, loan);
    if (use !== 'preview') remember(prompt.selection);
    const ids = allBorrowed(prompt.selection).flatMap(({ streamId }) => {
      const id = loan.user.lender(streamId)?.conversationId;
      return id === undefined ? [] : [[streamId, id] as const];
    });
    return { ...prompt, conversationIds: new Map(ids) };
  }

  private async borrowing(
    conversation: Conversation,
    request: PromptRequest,
    loan: Loan,
  ): Promise<AnsweredPrompt> {
    for (let attempt = 1; ; attempt++) {
      if (attempt > maxBorrowingAttempts) loan.withhold();
      const recalled = await this.recalled(conversation, request, loan);
      const memories = loan.offer(recalled ? (request.query ?? '') : '', recalled?.elsewhere ?? []);
      const sourceOf = (streamId: number): Conversation | undefined =>
        loan.user.lender(streamId)?.conversation;
      try {
        const prompt = await buildPrompt(
          conversation,
          request,
          { recalled, memories, sourceOf },
          this.lastPrompts,
        );
        const hasText = ({ streamId, revision }: Borrowed): boolean =>
          prompt.borrowed.get(streamId)?.has(revision) === true;
        const { lastErasure } = conversation;
        // An erasure in this conversation during the check may have taken text of the prompt's own.
        if ((await loan.confirm(prompt.selection, hasText)) && conversation.lastErasure === lastErasure)
          return prompt;
      } catch (error) {
        if (!hasErrorCode(error, 'budget_too_small') || !loan.withhold()) throw error;
      }
    }
  }

  private async recalled(
    conversation: Conversation,
    { query = '', hasUnknownQuery, options: { strategy, recallTokens } }: PromptRequest,
    loan?: Loan,
  ): Promise<RecalledEverywhere | undefined> {
    if (hasUnknownQuery) return { messages: [], elsewhere: [] };
    if (query.trim() === '' || strategy !== 'hybrid' || recallTokens === 0) return undefined;
    return this.recall.messagesFor(conversation, { query, recallTokens, shared: loan?.shared });
  }
}
