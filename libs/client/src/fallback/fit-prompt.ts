import type { JsonObject } from '#contracts';
import { estimateTokens } from './estimate-tokens.js';
import { alternateRoles, mendExchange, shortenResult, withUniqueCallIds } from './mend.js';
import { copyOf, roleOf } from '../message-shape.js';
import type { Entry, PromptTraits } from './read-prompt.js';

export interface PromptInputs {
  readonly budget: number;
  readonly instructions?: string | undefined;
  readonly tools?: unknown;
  readonly documents?: readonly { id: string; text: string }[] | undefined;
  /** The SDK adds the new input after these messages, which may be the result of their last call. */
  readonly isHistory: boolean;
}

export interface FittedPrompt {
  readonly messages: JsonObject[];
  readonly tokens: number;
  readonly leftOut: number;
}

/** Messages that stay or go together. */
interface Block {
  readonly kind: 'required' | 'summary' | 'question' | 'exchange';
  /** Counts the questions up to here. */
  readonly turn: number;
  messages: JsonObject[];
}

/** Summaries hold the user's rules, so only this many turns before the latest outlast them. */
const turnsBeforeSummaries = 2;
/** A result is not cut to less, since a model can do nothing with a few words of it. */
const minResultTokens = 100;

/** Makes a valid prompt of what the process has at hand, and leaves out the oldest until it fits the budget. */
export function fitPrompt(
  entries: readonly Entry[],
  inputs: PromptInputs,
  traits?: PromptTraits,
): FittedPrompt {
  const instructions = traits?.hasInstructionsInOpening ? undefined : inputs.instructions;
  const blocks = blocksOf(withInputs(entries, { ...inputs, instructions }));
  const callIds = new Set<unknown>();
  for (const block of blocks.filter(({ kind }) => kind === 'exchange')) {
    const mayStayOpen = inputs.isHistory && block === blocks.at(-1);
    // Some providers refuse a prompt that opens with a reply.
    const mended = block.turn === 0 ? [] : mendExchange(block.messages, mayStayOpen);
    // The SDK may be about to answer the last call, by the id that it knows.
    block.messages = mayStayOpen ? mended : withUniqueCallIds(mended, callIds);
  }
  const tokensOf = (some: readonly Block[]): number => estimateTokens(some.map(({ messages }) => messages));
  let tokens = tokensOf(blocks) + estimateTokens(inputs.tools && JSON.stringify(inputs.tools));
  let leftOut = 0;
  for (const group of inOrderOfLeaving(blocks)) {
    if (tokens <= inputs.budget) break;
    tokens -= tokensOf(group);
    for (const block of group) leftOut += block.messages.splice(0).length;
  }

  const newest = blocks.at(-1);
  if (tokens > inputs.budget && newest?.kind === 'exchange') {
    const results = newest.messages.filter((message) => roleOf(message) === 'tool');
    const room = inputs.budget - tokens + estimateTokens(results);
    const each = Math.max(minResultTokens, room / results.length - minResultTokens);
    tokens -= tokensOf([newest]);
    newest.messages = newest.messages.map((message) => shortenResult(message, each));
    tokens += tokensOf([newest]);
  }
  const messages = blocks.flatMap((block) => block.messages);
  return { messages: copyOf(traits?.repeatsUser ? messages : alternateRoles(messages)), tokens, leftOut };
}

/** Puts the request's instructions in place of the stored ones, and its documents before the latest turn. */
function withInputs(entries: readonly Entry[], { instructions, documents = [] }: PromptInputs): Entry[] {
  const opening = entries.findIndex(({ message }) => roleOf(message) !== 'system');
  const all: Entry[] = !instructions
    ? [...entries]
    : [
        { message: { role: 'system', content: instructions } },
        ...(opening < 0 ? [] : entries.slice(opening)),
      ];
  const question = all.findLastIndex(
    ({ message, note }) => (!note || note === 'opening') && roleOf(message) === 'user',
  );
  const notes = documents.map(({ id, text }): Entry => {
    const content = `[Document ${id}]\n${text}`;
    return { note: 'document', message: { role: 'user', content } };
  });
  return all.toSpliced(question < 0 ? all.length : question, 0, ...notes);
}

function blocksOf(entries: readonly Entry[]): Block[] {
  const blocks: Block[] = [];
  let turn = 0;
  for (const { message, note } of entries) {
    const role = note === 'attachment' ? 'tool' : roleOf(message);
    const last = blocks.at(-1);
    if (role === 'system' || role === 'user') {
      if (role === 'user' && (!note || note === 'opening')) turn += 1;
      // A system message in the middle of a conversation leaves with its turn.
      const kind = note === 'summary' ? note : note || turn === 0 ? 'required' : 'question';
      blocks.push({ kind, turn, messages: [message] });
    } else if (
      last?.kind === 'exchange' &&
      (role === 'tool' || continuesReply(last.messages.at(-1)!, message))
    ) {
      last.messages.push(message);
    } else blocks.push({ kind: 'exchange', turn, messages: [message] });
  }
  return blocks;
}

/** The Responses API splits one reply into items: reasoning, text and calls. Only its text has a role. */
function continuesReply(previous: JsonObject, message: JsonObject): boolean {
  return roleOf(previous) === 'assistant' && (previous.role === undefined || message.role === undefined);
}

/** The latest question and the newest exchange never go. */
function inOrderOfLeaving(blocks: readonly Block[]): Block[][] {
  const latest = blocks.at(-1)?.turn ?? 0;
  const earlierTurns = Array.from({ length: latest }, (): Block[] => []);
  for (const block of blocks) {
    if (block.kind === 'question' || block.kind === 'exchange') earlierTurns[block.turn]?.push(block);
  }
  const recentTurns = earlierTurns.splice(-turnsBeforeSummaries);
  const summaries = blocks.filter(({ kind }) => kind === 'summary');
  const steps = blocks.filter(({ kind, turn }) => kind === 'exchange' && turn === latest).slice(0, -1);
  return [
    ...earlierTurns,
    ...summaries.map((block) => [block]),
    ...recentTurns,
    ...steps.map((block) => [block]),
  ];
}
