import {
  assembleIfFits,
  assemblePrompt,
  borrowedBy,
  inputTextLength,
  planPrompt,
  refuseOversized,
} from '#context';
import type { PromptCaches, PromptInputs, PromptOptions, PromptSource, Retrieved } from '#context';
import type { JsonText } from '#contracts';
import { type ConversationState, pinOf, previewAppend, type Proposed, type Recorded } from '#conversation';
import { countTokens, type TokenCounts } from '#messages';
import { runCounting } from '#threads';
import { Content, type Contents, type Conversation, conversationNotFound } from '../core/index.js';
import type { BuiltPrompt } from '../receipts/prompt-digest.js';
import { readBorrowed } from './borrowed-contents.js';
import { LastPrompt, type LastPrompts } from './last-prompts.js';
import { promptContents } from './prompt-contents.js';

export interface AskedPrompt {
  readonly options: PromptOptions;
  readonly inputs: PromptInputs;
  readonly caches: PromptCaches;
  /** Shared by all the work of a request, so that it counts each text once. */
  readonly counts: TokenCounts;
  /** For a preview: a text to treat as pinned. */
  readonly extraPin?: string;
}

interface Reading {
  /** What the prompt is planned from: the state, or a preview of it. */
  readonly source: PromptSource;
  readonly read: (revisions: readonly number[]) => Promise<Contents>;
}

interface PromptWork extends AskedPrompt, Reading {
  readonly state: ConversationState;
}

interface Found extends Retrieved {
  /** Gives the streams that `memories` borrows from. */
  readonly sourceOf?: (streamId: number) => Conversation | undefined;
}

export interface AnsweredPrompt extends BuiltPrompt {
  /** Those of `rendered`, for an answer. */
  readonly messages: readonly JsonText[];
}

/** Inputs longer than this are slow even to render, so their size is checked against the budget first. */
const longInputLength = 1024 * 1024;
const latestTurnOnly = { strategy: 'window', keepTurns: 1 } as const;

/** Plans from the state, fetches only the text that the plan names, and fits it to the budget. */
export async function buildPrompt(
  conversation: Conversation,
  asked: AskedPrompt,
  { sourceOf = () => undefined, ...retrieved }: Found,
  lastPrompts: LastPrompts,
): Promise<AnsweredPrompt> {
  const { state } = conversation;
  const stored: Reading = {
    source: state,
    read: (revisions) => conversation.contents.readForPrompt(revisions),
  };
  const { source, read } = asked.extraPin === undefined ? stored : await withPin(stored, asked.extraPin);
  const runPart = stepRunnerFor({ ...asked, state, source, read });
  const knownLayouts = source === state ? lastPrompts.knownLayoutsOf(conversation) : undefined;
  for (let stopsEarly = true; ;) {
    const { plan, revision, lastErasure, last } = await runPart(() => {
      if (state.head.deleted) throw conversationNotFound();
      // A preview of the state has text that is not in the log, which must not be cached.
      const own = source === state ? lastPrompts.of(conversation) : new LastPrompt(0);
      own.borrows ||= retrieved.memories !== undefined;
      return {
        plan: planPrompt(source, asked.options, asked.inputs, retrieved, asked.caches, {
          stopsEarly,
          knownLayouts,
        }),
        revision: state.head.revision,
        lastErasure: conversation.lastErasure,
        last: own,
      };
    });
    const [{ stored: contents, converted }, borrowed] = await Promise.all([
      last.read(state, plan, read),
      readBorrowed(borrowedBy(plan), sourceOf),
    ]);
    lastPrompts.weighAgain(conversation, last);
    // An erasure during the fetch, or during a long count, has taken text that the plan counts on.
    if (conversation.lastErasure !== lastErasure) continue;
    const aids = { borrowedContents: borrowed.converted, renderer: last.renderer };
    const { prompt } = await runPart(() => ({ prompt: assembleIfFits(plan, converted, aids) }));
    if (knownLayouts) lastPrompts.keepKnownLayouts(conversation, knownLayouts);
    if (!prompt) stopsEarly = false;
    else if (conversation.lastErasure === lastErasure) {
      const messages = last.answer(prompt.rendered.messages);
      lastPrompts.weighAgain(conversation, last);
      return {
        revision,
        contents,
        borrowed: borrowed.stored,
        ...prompt,
        messages,
        digestInput: last.digestInput,
      };
    }
  }
}

/** The pin's id is that of no event, and so low that a running tool loop does not put the pin off. */
async function withPin({ source, read }: Reading, text: string): Promise<Reading> {
  const data = await runCounting(() => ({ tokens: countTokens(text) }));
  const event = { type: 'PinAdded', data, revision: 0, recordedAt: 0, actor: '' } as const;
  const fresh = new Map([[event.revision, new Content(event, JSON.stringify({ text }), '')]]);
  return {
    source: {
      ...source,
      // A getter, since the other parts of the state go on changing too.
      get head() {
        return { ...source.head, pins: [...source.head.pins, pinOf(event)] };
      },
    },
    read: readingAlso(fresh, read),
  };
}

/** Reads the content of events that are not in the log from `fresh`. */
function readingAlso(fresh: Contents, read: Reading['read']): Reading['read'] {
  return async (revisions) => {
    const contents = new Map(await read(revisions.filter((revision) => !fresh.has(revision))));
    for (const revision of revisions) {
      const content = fresh.get(revision);
      if (content) contents.set(revision, content);
    }
    return contents;
  };
}

/** Throws what building the prompt would throw after these events, so that a refused request stores nothing. */
export async function expectPromptFits(
  conversation: Conversation,
  proposed: readonly Proposed[],
  asked: AskedPrompt,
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
  const read = readingAlso(fresh, (revisions) => conversation.contents.read(revisions));
  const source = previewAppend(state, events);
  const runPart = stepRunnerFor({ ...asked, state, source, read });
  const options = { ...asked.options, ...latestTurnOnly };
  const plan = await runPart(() => planPrompt(source, options, asked.inputs, {}, asked.caches));
  const contents = promptContents(state, await read(plan.revisions));
  await runPart(() => assemblePrompt(plan, contents));
}

/**
 * Runs the synchronous parts of building one prompt. A part with few tokens to count runs at once. A longer one
 * is interrupted for its counts, after a check that refuses a request that is far over its budget.
 */
function stepRunnerFor(prompt: PromptWork): <Result extends object>(part: () => Result) => Promise<Result> {
  const { inputs } = prompt;
  const isLong = inputTextLength(inputs) + (inputs.tools?.length ?? 0) > longInputLength;
  let checked: Promise<void> | undefined;
  return async (part) => {
    const result = isLong ? undefined : prompt.counts.atOnce(part);
    if (result) return result;
    await (checked ??= checkSize(prompt));
    return runCounting(part, prompt.counts);
  };
}

async function checkSize(prompt: PromptWork): Promise<void> {
  const { state, source, read, options, inputs, counts, caches } = prompt;
  const bareOptions = { ...options, ...latestTurnOnly, budget: 0 };
  // Empty instructions still replace the stored ones.
  const bare = planPrompt(source, bareOptions, { instructions: inputs.instructions && '' }, {}, caches);
  const contents = promptContents(state, await read(bare.revisions));
  await runCounting(
    () => refuseOversized({ bare, contents }, { inputs, budget: options.budget }, counts),
    counts,
  );
}
