import { allRevisionsOf, ascending, type Erasure, toRuns } from '#conversation';
import { contentTextsOf, restoreMessage, valuesOfJson } from '#messages';
import { giveWay } from '#pacing';
import { type Conversation, holdsMessage } from '../core/index.js';
import { scanInputs } from '../receipts/prompt-inputs.js';
import { ReasonMask } from './reason-mask.js';
import { scanContents } from './scan-contents.js';

/** A long text is compared in steps, between which other requests run. They overlap, so that no word is cut. */
const step = { length: 16 * 1024, overlap: 1024 };

/** The reason of a redaction of turns, without what it quotes of the messages, pins and prompt inputs that go. */
export async function reasonWithoutQuotes(
  conversation: Conversation,
  erasure: Erasure,
  reason: string,
): Promise<string> {
  const mask = new ReasonMask(reason);
  for await (const text of erasedTexts(conversation, erasure)) {
    for (let start = 0; start < text.length; start += step.length) {
      if (start > 0) await giveWay();
      mask.compareWith(text.slice(start, start + step.length + step.overlap));
    }
  }
  return mask.masked;
}

/** Summaries are left out: they also cover turns that stay, and what they have of these is in the messages. */
async function* erasedTexts(conversation: Conversation, erasure: Erasure): AsyncGenerator<string> {
  const { turns = [], revisions = [], receiptRevisions = [] } = erasure;
  const all = ascending([...turns.flatMap(allRevisionsOf), ...revisions]);
  for await (const { event, json } of scanContents(conversation, all)) {
    if (holdsMessage(event)) yield* contentTextsOf(restoreMessage(event.data.format, json));
    else if (event.type === 'PinAdded') yield* valuesOfJson(json);
  }
  for (const [first, last] of toRuns(receiptRevisions))
    for await (const { json } of scanInputs(conversation, { first, last })) yield* valuesOfJson(json);
}
