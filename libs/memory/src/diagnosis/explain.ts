import type { ResponseOf } from '#contracts';
import { coverageOf, instructionsTurn, isValid, publicId, readersOf, type Summary } from '#conversation';
import { maskJson, type RenderedPrompt } from '#messages';
import { giveWay } from '#pacing';
import { Conversations, HandlesQuery, settingsOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { Previewer } from '../prompts/preview-prompt.js';
import { replay } from '../prompts/replay.js';
import { BorrowedSources } from '../receipts/borrowed-sources.js';
import type { Receipt } from '../receipts/receipt-events.js';
import { latestReceipts } from '../receipts/receipt-log.js';
import { contentOf } from '../summaries/summary-task.js';
import { summaryHolds } from './drift.js';
import { MemoryExplainer } from './explain-memory.js';
import { findStanding, findSuperseded, type Saying, sentenceOf } from './find-phrase.js';
import { Phrase } from './phrase.js';

type Explanation = ResponseOf<'explain'>;
type Cause = Explanation['cause'];

interface Loss {
  readonly cause: Cause;
  readonly summary?: Summary;
}

const receiptsChecked = 100;

const details: Record<Cause, string> = {
  in_prompt: 'The next prompt holds it.',
  never_said: 'No turn says it in these words, unless that turn was erased. Search finds other wordings.',
  superseded: 'It was said in a message that has since been edited or retracted.',
  summary_dropped:
    'A summary over its turn left it out. Repair that summary with the sentence as mustInclude.',
  summary_invalid:
    'The summary over its turn is invalid, and the turn does not fit. Repair or rebuild that summary.',
  not_summarized:
    'Its turn no longer fits, and no summary covers it yet. Compact the conversation, or pin the text.',
  over_budget:
    'It does not fit the budget under this strategy. Raise the budget, or pin the text. Where prompts hold summaries, a repair with the sentence as mustInclude keeps it too.',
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

const instructionsReplaced =
  "It is in the stored instructions, and the app's last request replaced those with its own. Send it with them, or pin it.";
const partlyInPrompt = 'The next prompt holds these words, but not the whole sentence that first had them.';

@HandlesQuery('explain')
export class ExplainHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly previewer: Previewer,
    private readonly sources: BorrowedSources,
    private readonly memories: MemoryExplainer,
  ) {}

  async execute(call: Call<'explain'>): Promise<Explanation> {
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const phrase = new Phrase(call.request.text);
    const { turns, messages, quote } = await findStanding(conversation, phrase);
    const receipts = await latestReceipts(conversation, receiptsChecked);
    const settings = await settingsOf(conversation);
    const wanted = { settings, budget: call.request.budget, last: receipts.at(-1) };
    const { basis, prompt: next } = await this.previewer.preview(conversation, wanted);
    const elsewhere =
      quote === undefined
        ? await this.memories.find(conversation, { phrase, settings, next: next?.selection })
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
      return { sourceTurns: [], ...elsewhere, cause, detail: details[cause], basis, receiptIds };
    }
    if (quote === undefined) {
      const superseded = await findSuperseded(conversation, phrase);
      const cause = isInPrompt ? 'in_prompt' : superseded.turns.length > 0 ? 'superseded' : 'never_said';
      return { sourceTurns: superseded.turns, cause, detail: details[cause], basis, receiptIds: [] };
    }

    const isOnlyInInstructions = turns.every((turn) => turn === instructionsTurn);
    if (isOnlyInInstructions && !isInPrompt && wanted.last?.data.inputs.instructions !== undefined)
      return {
        sourceTurns: turns,
        cause: 'superseded',
        detail: instructionsReplaced,
        quote,
        basis,
        receiptIds: [],
      };

    const usesSummaries = basis.strategy === 'hybrid' || basis.strategy === 'summary';
    const lossIn = (sayings: readonly Saying[], text: string): Promise<Loss> =>
      usesSummaries && !isOnlyInInstructions
        ? lossOf(conversation, sayings, text)
        : Promise.resolve({ cause: 'over_budget' });
    const loss = await lossIn(messages, quote);
    const saying = sayingUnder(conversation, loss.summary, messages);
    const sentence = (await sentenceOf(conversation, saying, phrase)) ?? quote;
    const sentenceInPrompt = next !== undefined && promptHolds(next.rendered, sentence);
    // The phrase may stand in a later question, or in half of its sentence, while the fact itself is lost.
    const isPartly = isInPrompt && !sentenceInPrompt;
    const { summary } = isPartly ? await lossIn([saying], sentence) : loss;
    const cause = isInPrompt || sentenceInPrompt ? 'in_prompt' : loss.cause;
    const since = receipts.filter(({ data }) => data.selection.latestTurn >= (turns[0] ?? 0));
    return {
      sourceTurns: turns,
      cause,
      detail: isPartly ? partlyInPrompt : details[cause],
      summaryId: summary && publicId(state, 'summary', summary.summaryId),
      quote,
      sentence,
      sentenceTurn: saying.turn,
      sentenceInPrompt,
      basis,
      receiptIds: await this.receiptsWithout(conversation, since, isPartly ? sentence : quote),
    };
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

function promptHolds({ system, messages }: RenderedPrompt, quote: string): boolean {
  return [system ?? 'null', ...messages].some((json) => maskJson(json, quote) !== undefined);
}

/** The first saying that the summary stands for, since a repair can quote no other. */
function sayingUnder(
  { state }: Conversation,
  summary: Summary | undefined,
  sayings: readonly Saying[],
): Saying {
  const isCovered = summary && coverageOf(state, summary);
  return sayings.find(({ turn, revision }) => isCovered?.({ turn, source: revision })) ?? sayings[0]!;
}

/** Follows the lineage up from the messages, to the first summary that no longer stands for the quote. */
async function lossOf(conversation: Conversation, messages: readonly Saying[], quote: string): Promise<Loss> {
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
