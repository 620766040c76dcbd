import { renderSelection, revisionsOf } from '#context';
import type { RenderedPrompt } from '#messages';
import type { Store } from '#store';
import { countInSteps } from '../api/count-in-steps.js';
import type { Conversation } from '../conversations/conversation.js';
import { promptContents } from '../prompts/prompt-contents.js';
import { promptDigest } from './prompt-digest.js';
import { inputsFrom, readInputs } from './prompt-inputs.js';
import type { Receipt } from './receipt-events.js';

export interface Replayed {
  readonly rendered: RenderedPrompt;
  readonly tools?: string;
  readonly exact: boolean;
}

/** Renders what the receipt says was chosen. It chooses nothing, and calls no model. */
export async function replay(store: Store, conversation: Conversation, receipt: Receipt): Promise<Replayed> {
  const { state, erasedAt } = conversation;
  const { selection, digest } = receipt.data;
  const stored = await readInputs(store, conversation, receipt);
  const inputs = inputsFrom(stored);
  const contents = await conversation.read(revisionsOf(selection));
  const converted = promptContents(state, contents);
  const rendered = await countInSteps(() => renderSelection(selection, state.head.tag, inputs, converted));
  // An erasure meanwhile may have taken some of this text.
  if (conversation.erasedAt !== erasedAt) return replay(store, conversation, receipt);
  const { tools } = inputs;
  const exact =
    promptDigest(
      { selection, rendered, tools, contents },
      stored.map(({ key }) => key),
    ) === digest;
  return { rendered, tools, exact };
}
