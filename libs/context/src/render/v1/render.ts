import { redactionMark } from '#contracts';
import { fromRuns, publicId } from '#conversation';
import { counterFor, renderPrompt } from '#messages';
import type { InstructionsItem, NoteItem, PromptItem, RenderedPrompt, TurnMessage } from '#messages';
import type { PromptCaches } from '../../caches/prompt-caches.js';
import { contentOf } from '../../request.js';
import type { MessageContent, PromptContents, PromptInputs } from '../../request.js';
import { documentNote, pinNote, recallNote, summaryHeading, summaryNote } from './wording.js';
import { revisionsIn, type Selection, type StubRule, type SummaryNote } from '../../selection/selection.js';

export function note(text: string): NoteItem {
  return { kind: 'note', text };
}

export interface Treatment {
  readonly tag: string;
  readonly dropReasoning: boolean;
  readonly stub?: readonly [scope: StubRule[0], maxTokens: number, ...unknown[]];
}

export function turnMessage(
  { turn, entry, message }: MessageContent,
  { tag, dropReasoning, stub }: Treatment,
): TurnMessage {
  const { messageId, finish } = entry;
  return {
    message,
    messageId,
    finish,
    reusedCalls: entry.reusedCalls?.flatMap((index) => message.calls[index] ?? []),
    stub: stub && {
      scope: stub[0],
      maxTokens: stub[1],
      turn,
      messageId: publicId({ head: { tag } }, 'message', messageId),
    },
    dropReasoning,
  };
}

export function instructionItems(
  instructions: Pick<NonNullable<Selection['instructions']>, 'revisions'> | undefined,
  inputs: PromptInputs,
  contents: PromptContents,
): InstructionsItem[] {
  if (!instructions) return [];
  const texts = instructions.revisions
    ? fromRuns(instructions.revisions).map((revision) => contentOf(contents, 'message', revision)?.message)
    : [inputs.instructions];
  return texts.map((content) => ({ kind: 'instructions', content: content ?? redactionMark }));
}

function summaryItem(
  row: SummaryNote,
  tag: string,
  contents: PromptContents,
  caches?: PromptCaches,
): NoteItem {
  const [firstTurn, lastTurn, , revision, summaryId, , excerpt] = row;
  const summary = contentOf(contents, 'summary', revision);
  if (summary) return note(summaryNote(summary, tag, excerpt, caches));
  return note(`${summaryHeading({ firstTurn, lastTurn, summaryId }, tag)}\n${redactionMark}`);
}

/** The items of the turns, each with its turn number. Erased messages leave one gap where they stood. */
function turnItems(selection: Selection, tag: string, contents: PromptContents): [number, PromptItem][] {
  const stubs = new Map(selection.stubs?.flatMap((rule) => fromRuns(rule[2]).map((at) => [at, rule])));
  const latest = selection.turns?.at(-1)?.[1];
  const items: [number, PromptItem][] = [];
  for (const [firstTurn, , , runs] of selection.turns ?? []) {
    let turn = firstTurn;
    let messages: TurnMessage[] | undefined;
    for (const [first, last] of runs) {
      for (let revision = first; revision <= last; revision++) {
        const content = contentOf(contents, 'message', revision);
        if (!content) {
          if (items.at(-1)?.[1].kind !== 'note') items.push([turn, note(redactionMark)]);
          messages = undefined;
          continue;
        }
        if (!messages || content.turn !== turn) {
          turn = content.turn;
          items.push([turn, { kind: 'turn', messages: (messages = []) }]);
        }
        const dropReasoning = selection.dropsOldReasoning === true && turn !== latest;
        messages.push(turnMessage(content, { tag, dropReasoning, stub: stubs.get(revision) }));
      }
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
  const markStable = (): void => {
    const last = items.at(-1);
    if (last && selection.cacheBreakpoints) items[items.length - 1] = { ...last, cacheBreakpoint: true };
  };
  markStable();

  const turns = turnItems(selection, tag, contents);
  const latest = selection.turns?.at(-1)?.[1] ?? 0;
  let next = 0;
  const addTurnsBefore = (end: number): void => {
    for (; next < turns.length && turns[next]![0] < end; next++) items.push(turns[next]![1]);
  };

  for (const [pinId] of pins) items.push(note(pinNote(contentOf(contents, 'pin', pinId)?.text)));
  for (const row of summaries) {
    addTurnsBefore(row[0]);
    items.push(summaryItem(row, tag, contents, caches));
  }
  markStable();
  addTurnsBefore(latest);
  markStable();
  if (recalled) {
    items.push(note(recallNote(revisionsIn(recalled).map((at) => contentOf(contents, 'message', at)))));
  }
  documents.forEach((_, index) => items.push(note(documentNote(inputs.documents?.[index]))));
  addTurnsBefore(Infinity);
  markStable();

  const tools = selection.tools && inputs.tools;
  const target = { format: selection.format, counter: counterFor(selection), cache: caches?.texts };
  return renderPrompt({ ...target, items, tools, prefixChanged: selection.prefixChanged });
}
