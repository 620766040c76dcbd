import type { ResponseOf } from '#contracts';
import { hardRuleWeight, isValid, preferenceWeight, publicId, sourcesOf } from '#conversation';
import type { Constraint, Summary, SummaryContent } from '#conversation';
import { findConstraintsTask } from '#summarizer';
import type { RunTask } from '#threads';
import { type Call, type Conversation, Conversations, HandlesQuery, Ports } from '../core/index.js';
import { readSources } from '../summaries/read-sources.js';
import { contentOf } from '../summaries/summary-task.js';

/** Compares each summary with what it was made from, so a loss shows once, where it began. */
@HandlesQuery('drift')
export class DriftHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  async execute(call: Call<'drift'>): Promise<ResponseOf<'drift'>> {
    const conversation = await this.conversations.get(call);
    const lost: ResponseOf<'drift'>['lost'] = [];
    for (const summary of conversation.state.summaries.all().filter(isValid)) {
      const content = await contentOf(conversation, summary);
      if (!content) continue;
      const summaryId = publicId(conversation.state, 'summary', summary.summaryId);
      const required = new Map(
        (await requiredOf(conversation, summary, this.ports.runTask))
          .toReversed()
          .map(({ quote, turn }) => [quote, turn]),
      );
      const missing = Array.from(required, ([quote, turn]) => ({ summaryId, quote, turn })).filter(
        ({ quote }) => !summaryHolds(content, quote),
      );
      lost.push(...missing.toReversed());
    }
    return { lost };
  }
}

/** A roll-up may leave preferences to its leaves, but no hard rule. */
async function requiredOf(
  conversation: Conversation,
  summary: Summary,
  runTask: RunTask,
): Promise<Constraint[]> {
  const { turns, inputs } = sourcesOf(conversation.state, summary);
  const inherited = await Promise.all(inputs.map((input) => contentOf(conversation, input)));
  const stated = await runTask(findConstraintsTask, (await readSources(conversation, turns)).passages);
  return [
    ...inherited
      .flatMap((input) => input?.constraints ?? [])
      .filter((constraint) => constraint.required ?? constraint.weight >= hardRuleWeight),
    ...stated.filter(({ weight }) => weight >= preferenceWeight),
  ];
}

/** A client's text may hold the rule in its own letter case, or without the full stop. */
export function summaryHolds({ text, constraints }: SummaryContent, quote: string): boolean {
  const wanted = quote.replace(/[.!。！]$/u, '').toLowerCase();
  return [text, ...constraints.map((constraint) => constraint.quote)].some((held) =>
    held.toLowerCase().includes(wanted),
  );
}
