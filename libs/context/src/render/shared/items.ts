import { redactionMark } from '#contracts';
import { fromRuns, publicId, type Runs } from '#conversation';
import { counterV1For, renderPrompt } from '#messages';
import type {
  InstructionsItem,
  NoteItem,
  PromptItem,
  PromptRequest,
  RenderedPrompt,
  Stub,
  TokenCounter,
  TurnMessage,
} from '#messages';
import type { PromptCaches } from '../../caches/prompt-caches.js';
import {
  type BorrowedContents,
  contentOf,
  type MessageContent,
  type PromptContents,
  type PromptInputs,
} from '../../request.js';
import type { Selection, StubSize } from '../../selection/selection.js';

// What all renderers share. Its output is frozen: see `renderers.ts`.

/** All that a renderer is given. */
export interface RenderRequest {
  readonly selection: Selection;
  readonly tag: string;
  readonly inputs: PromptInputs;
  readonly contents: PromptContents;
  readonly borrowedContents?: BorrowedContents;
  readonly caches?: PromptCaches;
}

export function note(text: string): NoteItem {
  return { kind: 'note', text };
}

export function pinNote(text: string | undefined): string {
  return `[Pinned]\n${text ?? redactionMark}`;
}

export function documentNote(document: { id: string; text: string } | undefined): string {
  return document ? `[Document ${document.id}]\n${document.text}` : `[Document]\n${redactionMark}`;
}

export function messageIdOf(tag: string, messageId: number): string {
  return publicId({ head: { tag } }, 'message', messageId);
}

export function turnMessage(
  { turn, entry, message }: MessageContent,
  how: { tag: string; dropReasoning: boolean; stub?: StubSize; stubVersion: Stub['version'] },
): TurnMessage {
  const { messageId, finish, reasoningTokens } = entry;
  const { tag, dropReasoning, stub, stubVersion: version } = how;
  return {
    message,
    messageId,
    finish,
    reasoningTokens,
    reusedCalls: entry.reusedCalls?.flatMap((index) => message.calls[index] ?? []),
    stub: stub && {
      version,
      scope: stub.scope,
      maxTokens: stub.maxTokens,
      turn,
      messageId: messageIdOf(tag, messageId),
    },
    dropReasoning,
  };
}

export function instructionItems(
  instructions: { revisions?: Runs } | undefined,
  inputs: PromptInputs,
  contents: PromptContents,
): InstructionsItem[] {
  if (!instructions) return [];
  const texts = instructions.revisions
    ? fromRuns(instructions.revisions).map((revision) => contentOf(contents, 'message', revision)?.message)
    : [inputs.instructions];
  return texts.map((content) => ({ kind: 'instructions', content: content ?? redactionMark }));
}

/** An item with its place in the history. */
export type ItemOfTurn = { turn: number; item: PromptItem };

/** The items of the turns. Erased messages leave one gap where they stood. */
export function turnItems(
  { selection, tag, contents }: RenderRequest,
  stubVersion: Stub['version'],
): ItemOfTurn[] {
  const stubs = new Map(selection.stubs?.flatMap((rule) => fromRuns(rule.revisions).map((at) => [at, rule])));
  const latest = selection.turns?.at(-1)?.lastTurn;
  const items: ItemOfTurn[] = [];
  for (const { firstTurn, revisions } of selection.turns ?? []) {
    let turn = firstTurn;
    let messages: TurnMessage[] | undefined;
    for (const revision of fromRuns(revisions)) {
      const content = contentOf(contents, 'message', revision);
      if (!content) {
        if (items.at(-1)?.item.kind !== 'note') items.push({ turn, item: note(redactionMark) });
        messages = undefined;
        continue;
      }
      if (!messages || content.turn !== turn) {
        turn = content.turn;
        items.push({ turn, item: { kind: 'turn', messages: (messages = []) } });
      }
      const dropReasoning = selection.dropsOldReasoning === true && turn !== latest;
      messages.push(turnMessage(content, { tag, dropReasoning, stub: stubs.get(revision), stubVersion }));
    }
  }
  return items;
}

/** The parts of a prompt that renderers word differently. A summary's `turn` is its first. */
export interface WordedParts {
  readonly memories?: PromptItem;
  readonly summaries: readonly ItemOfTurn[];
  readonly turns: readonly ItemOfTurn[];
  readonly recalled: readonly PromptItem[];
}

/** The items in order. The `prefix` is all before the latest turn and what was looked up for it. */
export function itemsInOrder(
  { selection, inputs, contents }: RenderRequest,
  { memories, summaries, turns, recalled }: WordedParts,
): { prefix: PromptItem[]; rest: PromptItem[] } {
  const { pins = [], documents = [] } = selection;
  const items: PromptItem[] = instructionItems(selection.instructions, inputs, contents);
  markLast(items, selection);

  let next = 0;
  const addTurnsBefore = (end: number): void => {
    for (; next < turns.length && turns[next]!.turn < end; next++) items.push(turns[next]!.item);
  };
  for (const { pinId } of pins) items.push(note(pinNote(contentOf(contents, 'pin', pinId)?.text)));
  if (memories) items.push(memories);
  for (const { turn, item } of summaries) {
    addTurnsBefore(turn);
    items.push(item);
  }
  markLast(items, selection);
  addTurnsBefore(selection.turns?.at(-1)?.lastTurn ?? 0);

  const rest = [
    ...recalled,
    ...documents.map((_, index) => note(documentNote(inputs.documents?.[index]))),
    ...turns.slice(next).map(({ item }) => item),
  ];
  markLast(rest, selection);
  return { prefix: items, rest };
}

/** Puts a cache breakpoint after the last item, if the prompt has breakpoints. */
function markLast(items: PromptItem[], { cacheBreakpoints }: Selection): void {
  const last = items.at(-1);
  if (last && cacheBreakpoints) items[items.length - 1] = { ...last, cacheBreakpoint: true };
}

/** All that `renderPrompt` needs beside the items. */
export function frameOf(
  { selection, inputs, caches }: RenderRequest,
  counter: TokenCounter,
): Omit<PromptRequest, 'items'> {
  const { format, tools, prefixChanged } = selection;
  return { format, counter, cache: caches?.texts, tools: tools && inputs.tools, prefixChanged };
}

/** Puts the parts in order, and writes the prompt. */
export function renderInOrder(
  request: RenderRequest,
  parts: WordedParts,
  counter: TokenCounter = counterV1For(request.selection),
): RenderedPrompt {
  const { prefix, rest } = itemsInOrder(request, parts);
  markLast(prefix, request.selection);
  return renderPrompt({ ...frameOf(request, counter), items: prefix.concat(rest) });
}
