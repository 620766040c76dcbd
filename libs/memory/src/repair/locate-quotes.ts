import { invalidField } from '#contracts';
import { missingTurnsOf, type QuoteSource, reachOf, type Summary } from '#conversation';
import type { Role } from '#messages';
import type { Conversation } from '../conversations/conversation.js';
import { scanMessages } from '../conversations/texts.js';

/** A rule belongs to whoever set it, not to a reply or a result that repeats it. */
const distance: Record<Role, number> = { user: 0, system: 0, assistant: 1, tool: 2 };

/** Where each quote was said, in the turns that the summary stands for. Throws for one that never was. */
export async function locateQuotes(
  conversation: Conversation,
  summary: Summary,
  quotes: readonly string[],
): Promise<QuoteSource[]> {
  const { state } = conversation;
  const found: (QuoteSource | undefined)[] = quotes.map(() => undefined);
  const distanceOf = (source?: QuoteSource): number => (source ? distance[source.role] : Infinity);
  const turns =
    quotes.length === 0
      ? []
      : reachOf(state, summary).flatMap(([first, last]) => [...state.transcript.readable(first, last)]);

  for await (const { turn, entry, message } of scanMessages(conversation, turns)) {
    for (const { role, text } of message.passages) {
      quotes.forEach((quote, index) => {
        if (distance[role] < distanceOf(found[index]) && text.includes(quote))
          found[index] = { turn, source: entry.revision, role };
      });
    }
    if (found.every((source) => distanceOf(source) === 0)) break;
  }

  return found.map((source, index) => {
    if (source) return source;
    const erased = missingTurnsOf(state, summary).length > 0 ? ', some of which are erased' : '';
    const range = `turns ${summary.firstTurn} to ${summary.lastTurn}${erased}`;
    throw invalidField(
      `mustInclude[${index}]`,
      `is not in ${range}. Quote a source turn exactly; explain finds the wording.`,
    );
  });
}
