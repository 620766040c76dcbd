import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import {
  type Constraint,
  isValid,
  publicId,
  sourcesOf,
  type Summary,
  type SummaryContent,
} from '#conversation';
import { giveWay } from '#pacing';
import { findConstraints, hardRuleWeight, preferenceWeight } from '#summarizer';
import { ApiQuery } from '../api/call.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { contentOf, passagesOf } from '../summaries/summary-task.js';

export class Drift extends ApiQuery<'drift'> {}

/** Compares each summary with what it was made from, so a loss shows once, where it began. */
@QueryHandler(Drift)
export class DriftHandler implements IQueryHandler<Drift> {
  constructor(private readonly conversations: Conversations) {}

  async execute({ call }: Drift): Promise<ResponseOf<'drift'>> {
    const conversation = await this.conversations.get(call);
    const lost: ResponseOf<'drift'>['lost'] = [];
    for (const summary of conversation.state.summaries.all().filter(isValid)) {
      const content = await contentOf(conversation, summary);
      if (!content) continue;
      const summaryId = publicId(conversation.state, 'summary', summary.summaryId);
      const owed = new Map(
        (await owedBy(conversation, summary)).toReversed().map(({ quote, turn }) => [quote, turn]),
      );
      const missing = Array.from(owed, ([quote, turn]) => ({ summaryId, quote, turn })).filter(
        ({ quote }) => !holds(content, quote),
      );
      lost.push(...missing.toReversed());
      await giveWay();
    }
    return { lost };
  }
}

/** A roll-up may leave preferences to its leaves, but no hard rule. */
async function owedBy(conversation: Conversation, summary: Summary): Promise<Constraint[]> {
  const { turns, inputs } = sourcesOf(conversation.state, summary);
  const inherited = await Promise.all(inputs.map((input) => contentOf(conversation, input)));
  return [
    ...inherited
      .flatMap((input) => input?.constraints ?? [])
      .filter(({ weight, required }) => required ?? weight >= hardRuleWeight),
    ...findConstraints(await passagesOf(conversation, turns)).filter(
      ({ weight }) => weight >= preferenceWeight,
    ),
  ];
}

/** A client's text may hold the rule in its own letter case, or without the full stop. */
export function holds({ text, constraints }: SummaryContent, quote: string): boolean {
  const wanted = quote.replace(/[.!。！]$/u, '').toLowerCase();
  return [text, ...constraints.map((constraint) => constraint.quote)].some((held) =>
    held.toLowerCase().includes(wanted),
  );
}
