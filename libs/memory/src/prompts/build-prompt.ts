import { assemblePrompt, planPrompt } from '#context';
import type { PromptInputs, PromptOptions, Recalled, Selection } from '#context';
import { previewAppend, type Proposed, type Recorded } from '#conversation';
import type { RenderedPrompt } from '#messages';
import { Content, type Contents } from '../conversations/content.js';
import { type Conversation, conversationNotFound } from '../conversations/conversation.js';
import { promptContents } from './prompt-contents.js';

export interface BuiltPrompt {
  /** Of the conversation, when the prompt was chosen. */
  readonly revision: number;
  readonly selection: Selection;
  readonly rendered: RenderedPrompt;
  readonly contents: Contents;
}

/** Plans from the state, fetches only the text that the plan names, and fits it to the budget. */
export async function buildPrompt(
  conversation: Conversation,
  options: PromptOptions,
  inputs: PromptInputs,
  recalled?: Recalled,
): Promise<BuiltPrompt> {
  const { state, erasedAt } = conversation;
  const { revision, deleted } = state.head;
  if (deleted) throw conversationNotFound();
  const plan = planPrompt(state, options, inputs, recalled);
  const contents = await conversation.readForPrompt(plan.revisions);
  // An erasure during the fetch has taken text that the plan counts on.
  if (conversation.erasedAt !== erasedAt) return buildPrompt(conversation, options, inputs, recalled);
  return { revision, contents, ...assemblePrompt(plan, promptContents(state, contents)) };
}

/** Throws what building the prompt would throw after these events, so that a refused request stores nothing. */
export async function rehearsePrompt(
  conversation: Conversation,
  proposed: readonly Proposed[],
  { options, inputs }: { options: PromptOptions; inputs: PromptInputs },
): Promise<void> {
  const { state } = conversation;
  const events: Recorded<'MessageAppended'>[] = [];
  const fresh = new Map<number, Content>();
  for (const [index, { content = '', ...event }] of proposed.entries()) {
    if (event.type !== 'MessageAppended') continue;
    const recorded = { ...event, revision: state.head.revision + index + 1, recordedAt: 0, actor: '' };
    events.push(recorded);
    fresh.set(recorded.revision, new Content(recorded, content, ''));
  }
  const plan = planPrompt(
    previewAppend(state, events),
    { ...options, strategy: 'window', keepTurns: 1 },
    inputs,
  );
  const contents = new Map(
    await conversation.read(plan.revisions.filter((revision) => !fresh.has(revision))),
  );
  for (const revision of plan.revisions) {
    const content = fresh.get(revision);
    if (content) contents.set(revision, content);
  }
  assemblePrompt(plan, promptContents(state, contents));
}
