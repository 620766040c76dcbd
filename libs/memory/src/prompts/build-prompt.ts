import { assemblePrompt, planPrompt, refuseOversized } from '#context';
import type { PromptInputs, PromptOptions, PromptSource, Recalled, Selection } from '#context';
import { type ConversationState, previewAppend, type Proposed, type Recorded } from '#conversation';
import { type RenderedPrompt, TokenCounts } from '#messages';
import { runSteps } from '#pacing';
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

interface PromptWork {
  readonly state: ConversationState;
  /** What the prompt is planned from: the state, or a preview of it. */
  readonly source: PromptSource;
  readonly read: (revisions: readonly number[]) => Promise<Contents>;
  readonly options: PromptOptions;
  readonly inputs: PromptInputs;
  /** Shared by all the work of a request, so that it counts each text once. */
  readonly counts: TokenCounts;
}

/** Merely rendering more characters than this takes so long that the size is checked first. */
const longInputLength = 1024 * 1024;
const latestTurnOnly = { strategy: 'window', keepTurns: 1 } as const;

/** Plans from the state, fetches only the text that the plan names, and fits it to the budget. */
export async function buildPrompt(
  conversation: Conversation,
  options: PromptOptions,
  inputs: PromptInputs,
  { recalled, counts = new TokenCounts() }: { recalled?: Recalled; counts?: TokenCounts } = {},
): Promise<BuiltPrompt> {
  const { state } = conversation;
  const read = (revisions: readonly number[]): Promise<Contents> => conversation.readForPrompt(revisions);
  const paced = pacedFor({ state, source: state, read, options, inputs, counts });
  for (;;) {
    const { plan, revision, erasedAt } = await paced(() => {
      if (state.head.deleted) throw conversationNotFound();
      return {
        plan: planPrompt(state, options, inputs, recalled),
        revision: state.head.revision,
        erasedAt: conversation.erasedAt,
      };
    });
    const contents = await read(plan.revisions);
    // An erasure during the fetch, or during a long count, has taken text that the plan counts on.
    if (conversation.erasedAt !== erasedAt) continue;
    const converted = promptContents(state, contents);
    const assembled = await paced(() => assemblePrompt(plan, converted));
    if (conversation.erasedAt === erasedAt) return { revision, contents, ...assembled };
  }
}

/** Throws what building the prompt would throw after these events, so that a refused request stores nothing. */
export async function rehearsePrompt(
  conversation: Conversation,
  proposed: readonly Proposed[],
  { options, inputs, counts }: Pick<PromptWork, 'options' | 'inputs' | 'counts'>,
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
  const read = async (revisions: readonly number[]): Promise<Contents> => {
    const contents = new Map(await conversation.read(revisions.filter((revision) => !fresh.has(revision))));
    for (const revision of revisions) {
      const content = fresh.get(revision);
      if (content) contents.set(revision, content);
    }
    return contents;
  };
  const source = previewAppend(state, events);
  const paced = pacedFor({ state, source, read, options, inputs, counts });
  const plan = await paced(() => planPrompt(source, { ...options, ...latestTurnOnly }, inputs));
  const contents = promptContents(state, await read(plan.revisions));
  await paced(() => assemblePrompt(plan, contents));
}

/**
 * Runs the synchronous parts of building one prompt. A part with little to count runs at once. Before any other
 * counts in steps, the request is refused if it is far over its budget.
 */
function pacedFor(prompt: PromptWork): <Result extends object>(part: () => Result) => Promise<Result> {
  const { instructions = '', tools = '', documents = [] } = prompt.inputs;
  const isLong =
    documents.reduce((length, { text }) => length + text.length, instructions.length + tools.length) >
    longInputLength;
  let checked: Promise<void> | undefined;
  return async (part) => {
    const result = isLong ? undefined : prompt.counts.atOnce(part);
    if (result) return result;
    await (checked ??= checkSize(prompt));
    return runSteps(prompt.counts.inSteps(part));
  };
}

async function checkSize({ state, source, read, options, inputs, counts }: PromptWork): Promise<void> {
  // Empty instructions still replace the stored ones.
  const bare = planPrompt(
    source,
    { ...options, ...latestTurnOnly, budget: 0 },
    { instructions: inputs.instructions && '' },
  );
  const contents = promptContents(state, await read(bare.revisions));
  await runSteps(refuseOversized({ bare, contents }, { inputs, budget: options.budget }, counts));
}
