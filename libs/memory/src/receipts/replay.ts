import { renderSelection, revisionsOf } from '#context';
import type { RenderedPrompt } from '#messages';
import type { Store } from '#store';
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
  const { state } = conversation;
  const { selection, digest } = receipt.data;
  const stored = await readInputs(store, conversation, receipt);
  const inputs = inputsFrom(stored);
  const contents = await conversation.read(revisionsOf(selection));
  const rendered = renderSelection(selection, state.head.tag, inputs, promptContents(state, contents));
  const { tools } = inputs;
  const exact =
    promptDigest(
      { selection, rendered, tools, contents },
      stored.map(({ key }) => key),
    ) === digest;
  return { rendered, tools, exact };
}
