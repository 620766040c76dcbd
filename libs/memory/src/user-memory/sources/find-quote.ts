import { type EventData, readableMessages } from '#conversation';
import { batchesOf, type Conversation } from '../../core/index.js';
import { mayHoldOwnWords, rangeOfQuote } from './statement.js';

const turnsPerScan = 64;

/** Where the user last wrote exactly this. */
export async function findQuote(
  { state, contents }: Conversation,
  quote: string,
): Promise<EventData<'MemoryMarked'> | undefined> {
  for (const turns of batchesOf(state.transcript.readableBackFrom(state.head.latestTurn), turnsPerScan)) {
    const messages = turns.flatMap((turn) => readableMessages(turn).filter(mayHoldOwnWords).reverse());
    for await (const content of contents.scan(messages.map(({ revision }) => revision))) {
      const range = content && rangeOfQuote(content.asMessage.message, quote);
      if (range)
        return {
          turn: content.asMessage.turn,
          of: content.event.revision,
          textLength: content.asMessage.message.cleanText.length,
          ...range,
        };
    }
  }
  return undefined;
}
