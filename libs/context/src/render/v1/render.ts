import { redactionMark } from '#contracts';
import { fromRuns, publicId, type Runs } from '#conversation';
import { counterFor, renderPrompt } from '#messages';
import type { InstructionsItem, NoteItem, PromptItem, RenderedPrompt, TurnMessage } from '#messages';
import type { PromptCaches } from '../../caches/prompt-caches.js';
import { contentOf } from '../../request.js';
import type { MessageContent, PromptContents, PromptInputs } from '../../request.js';
import { documentNote, pinNote, recallNote, summaryHeading, summaryNote } from './wording.js';
import { revisionsIn, type Selection, type StubSize } from '../../selection/selection.js';

export function note(text: string): NoteItem {
  return { kind: 'note', text };
}

export function turnMessage(
  { turn, entry, message }: MessageContent,
  { tag, dropReasoning, stub }: { tag: string; dropReasoning: boolean; stub?: StubSize },
): TurnMessage {
  const { messageId, finish } = entry;
  return {
    message,
    messageId,
    finish,
    reusedCalls: entry.reusedCalls?.flatMap((index) => message.calls[index] ?? []),
    stub: stub && {
      version: 1,
      scope: stub.scope,
      maxTokens: stub.maxTokens,
      turn,
      messageId: publicId({ head: { tag } }, 'message', messageId),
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

type ItemOfTurn = { turn: number; item: PromptItem };

/** The items of the turns, each with its turn number. Erased messages leave one gap where they stood. */
function turnItems(selection: Selection, tag: string, contents: PromptContents): ItemOfTurn[] {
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
      messages.push(turnMessage(content, { tag, dropReasoning, stub: stubs.get(revision) }));
    }
  }
  return items;
}

/** Renderer 1. Its output is frozen: see `renderers.ts`. */
export function renderV1(
  selection: Selection,
  tag: string,
  inputs: PromptInputs,
  contents: PromptContents,
  caches?: PromptCaches,
): RenderedPrompt {
  const { pins = [], summaries = [], documents = [], recalled } = selection;
  const items: PromptItem[] = instructionItems(selection.instructions, inputs, contents);
  const addCacheBreakpoint = (): void => {
    const last = items.at(-1);
    if (last && selection.cacheBreakpoints) items[items.length - 1] = { ...last, cacheBreakpoint: true };
  };
  addCacheBreakpoint();

  const turns = turnItems(selection, tag, contents);
  const latest = selection.turns?.at(-1)?.lastTurn ?? 0;
  let next = 0;
  const addTurnsBefore = (end: number): void => {
    for (; next < turns.length && turns[next]!.turn < end; next++) items.push(turns[next]!.item);
  };

  for (const { pinId } of pins) items.push(note(pinNote(contentOf(contents, 'pin', pinId)?.text)));
  for (const selected of summaries) {
    addTurnsBefore(selected.firstTurn);
    const summary = contentOf(contents, 'summary', selected.revision);
    const text = summary && summaryNote(summary, tag, selected.excerpt, caches);
    items.push(note(text ?? `${summaryHeading(selected, tag)}\n${redactionMark}`));
  }
  addCacheBreakpoint();
  addTurnsBefore(latest);
  addCacheBreakpoint();
  if (recalled) {
    items.push(note(recallNote(revisionsIn(recalled).map((at) => contentOf(contents, 'message', at)))));
  }
  documents.forEach((_, index) => items.push(note(documentNote(inputs.documents?.[index]))));
  addTurnsBefore(Infinity);
  addCacheBreakpoint();

  const tools = selection.tools && inputs.tools;
  const target = { format: selection.format, counter: counterFor(selection), cache: caches?.texts };
  return renderPrompt({ ...target, items, tools, prefixChanged: selection.prefixChanged });
}
