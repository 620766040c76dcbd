import type { PromptOptions } from '#context';
import { hasErrorCode, type ResponseOf, type Settings } from '#contracts';
import { isValid, type MessageRef, publicId, readersOf, type Summary } from '#conversation';
import { maskJson, type ModelTable, type RenderedPrompt, TokenCounts } from '#messages';
import { giveWay } from '#pacing';
import { Caches, Conversations, HandlesQuery, Ports, settingsOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { optionsOf } from '../prompts/build-context.js';
import { type NextPrompt, PromptBuilder } from '../prompts/prompt-builder.js';
import { replay } from '../prompts/replay.js';
import { BorrowedSources } from '../receipts/borrowed-sources.js';
import type { Receipt } from '../receipts/receipt-events.js';
import { latestReceipts } from '../receipts/receipt-log.js';
import { contentOf } from '../summaries/summary-task.js';
import { summaryHolds } from './drift.js';
import { MemoryExplainer } from './explain-memory.js';
import { findStanding, findSuperseded, patternOf } from './find-phrase.js';

type Explanation = ResponseOf<'explain'>;
type Cause = Explanation['cause'];

const receiptsChecked = 100;
/** For a conversation with no recorded prompt and no budget in its settings. */
const assumedBudget = 4000;

const details: Record<Cause, string> = {
  in_prompt: 'The next prompt holds it.',
  never_said: 'No turn says it in these words, unless that turn was erased. Search finds other wordings.',
  superseded: 'It was said in a message that has since been edited or retracted.',
  summary_dropped: 'A summary over its turn left it out. Repair that summary with the quote as mustInclude.',
  summary_invalid:
    'The summary over its turn is invalid, and the turn does not fit. Repair or rebuild that summary.',
  not_summarized:
    'Its turn no longer fits, and no summary covers it yet. Compact the conversation, or pin the text.',
  over_budget:
    'It does not fit the budget under this strategy. Raise the budget, or pin the text. Where prompts hold summaries, a repair with the quote as mustInclude keeps it too.',
  memory_off:
    'It was said in another conversation of the user. Turn userMemory on in both conversations to share it.',
  memory_superseded: 'It is a memory of the user that a later one has corrected. Prompts hold the later one.',
  memory_forgotten: 'It was a memory of the user, and has been forgotten. Assert it to bring it back.',
  memory_too_new:
    "It became a memory after this conversation's memories were chosen. They are chosen again when its cut moves, and a query can recall it now.",
  memory_over_budget:
    'It is a memory of the user, but the block of memories had no room for it. Raise memoryTokens or the budget. A query that matches it can recall it too.',
  not_a_memory:
    'It was said in another conversation of the user, but not as a lasting statement of their own. A query can recall it, or you can assert it.',
};

@HandlesQuery('explain')
export class ExplainHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly caches: Caches,
    private readonly builder: PromptBuilder,
    private readonly sources: BorrowedSources,
    private readonly memories: MemoryExplainer,
  ) {}

  async execute(call: Call<'explain'>): Promise<Explanation> {
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const pattern = patternOf(call.request.text);
    const { turns, messages, quote } = await findStanding(conversation, pattern);
    const receipts = await latestReceipts(conversation, receiptsChecked);
    const settings = await settingsOf(conversation);
    const options = optionsFor(settings, this.ports.models, call.request.budget, receipts.at(-1));
    const next = await this.nextPrompt(conversation, options, settings);
    const elsewhere =
      quote === undefined
        ? await this.memories.find(conversation, { pattern, settings, next: next?.selection })
        : undefined;
    const isInPrompt =
      next !== undefined && promptHolds(next.rendered, quote ?? elsewhere?.quote ?? call.request.text);

    if (elsewhere) {
      const cause = isInPrompt ? 'in_prompt' : elsewhere.cause;
      const receiptIds = await this.receiptsWithout(
        conversation,
        receipts,
        elsewhere.quote ?? call.request.text,
      );
      return { sourceTurns: [], ...elsewhere, cause, detail: details[cause], receiptIds };
    }
    if (quote === undefined) {
      const superseded = await findSuperseded(conversation, pattern);
      const cause = isInPrompt ? 'in_prompt' : superseded.turns.length > 0 ? 'superseded' : 'never_said';
      return { sourceTurns: superseded.turns, cause, detail: details[cause], receiptIds: [] };
    }

    const loss = await lossOf(conversation, messages, quote);
    const usesSummaries = options.strategy === 'hybrid' || options.strategy === 'summary';
    const cause = isInPrompt ? 'in_prompt' : usesSummaries ? loss.cause : 'over_budget';
    const since = receipts.filter(({ data }) => data.selection.latestTurn >= (turns[0] ?? 0));
    return {
      sourceTurns: turns,
      cause,
      detail: details[cause],
      summaryId: loss.summary && publicId(state, 'summary', loss.summary.summaryId),
      quote,
      receiptIds: await this.receiptsWithout(conversation, since, quote),
    };
  }

  /** Undefined where none fits the budget. */
  private async nextPrompt(
    conversation: Conversation,
    options: PromptOptions,
    settings: Settings,
  ): Promise<NextPrompt | undefined> {
    const asked = { options, inputs: {}, counts: new TokenCounts(), caches: this.caches.prompts };
    try {
      return await this.builder.build(conversation, { ...asked, settings, use: 'preview' });
    } catch (error) {
      if (hasErrorCode(error, 'budget_too_small')) return undefined;
      throw error;
    }
  }

  private async receiptsWithout(
    conversation: Conversation,
    receipts: readonly Receipt[],
    quote: string,
  ): Promise<string[]> {
    const receiptIds: string[] = [];
    const sourcesOf = this.sources.finderFor(conversation);
    for (const receipt of receipts) {
      const { rendered, exact } = await replay(
        conversation,
        receipt,
        await sourcesOf(receipt.data.selection),
      );
      // The phrase may have stood in a part that is erased by now.
      if (exact && !promptHolds(rendered, quote))
        receiptIds.push(publicId(conversation.state, 'receipt', receipt.revision));
      await giveWay();
    }
    return receiptIds;
  }
}

function optionsFor(
  settings: Settings,
  models: ModelTable,
  budget: number | undefined,
  last?: Receipt,
): PromptOptions {
  const { strategy, format, model, budget: lastBudget } = last?.data.selection ?? {};
  return optionsOf(
    { strategy, format, model, budget: budget ?? lastBudget ?? settings.budget ?? assumedBudget },
    settings,
    models,
  );
}

function promptHolds({ system, messages }: RenderedPrompt, quote: string): boolean {
  return [system ?? 'null', ...messages].some((json) => maskJson(json, quote) !== undefined);
}

/** Follows the lineage up from the messages, to the first summary that no longer stands for the quote. */
async function lossOf(
  conversation: Conversation,
  messages: readonly MessageRef[],
  quote: string,
): Promise<{ cause: Cause; summary?: Summary }> {
  const { state } = conversation;
  const lineage = state.summaries.withDependents(
    readersOf(state, messages).map(({ summaryId }) => summaryId),
  );
  for (const summary of lineage) {
    const content = isValid(summary) ? await contentOf(conversation, summary) : undefined;
    if (!content) return { cause: 'summary_invalid', summary };
    if (!summaryHolds(content, quote)) return { cause: 'summary_dropped', summary };
  }
  return { cause: lineage.length > 0 ? 'over_budget' : 'not_summarized' };
}
