import { type AskedRepair, checksOf, holdsPhrase, type Repair } from '#conversation';
import type { Conversation } from '../core/index.js';
import { readCheckWords } from '../summaries/summary-task.js';

type Checks = Pick<AskedRepair, 'summary' | 'content' | 'quotes'>;

/**
 * Adds the checks of failed repairs to a new one's own. It leaves out those that the new ones contradict, and those
 * whose message has been edited or erased since.
 */
export async function inheritChecks(
  conversation: Conversation,
  own: Checks,
  failed: readonly Repair[],
): Promise<Checks> {
  const { summary, content } = own;
  const quotes = [...own.quotes];
  const mustInclude = [...content.mustInclude];
  const mustNotInclude = [...content.mustNotInclude];
  for (const check of checksOf(conversation.state, failed, summary)) {
    for (const { index, ...source } of check.quotes) {
      const words = await readCheckWords(conversation, [{ ...check, quotes: [{ index, ...source }] }]);
      const quote = words.mustInclude[0]?.quote;
      if (quote === undefined || mustInclude.includes(quote)) continue;
      if (content.mustNotInclude.some((phrase) => holdsPhrase(quote, phrase))) continue;
      mustInclude.push(quote);
      quotes.push(source);
    }
    const words = await readCheckWords(conversation, [{ ...check, quotes: [] }]);
    for (const phrase of words.mustNotInclude) {
      const isContradicted = content.mustInclude.some((quote) => holdsPhrase(quote, phrase));
      if (!isContradicted && !mustNotInclude.includes(phrase)) mustNotInclude.push(phrase);
    }
  }
  return { summary, quotes, content: { ...content, mustInclude, mustNotInclude } };
}
