import { redactionMark } from '#contracts';
import { exchangesOf, type PromptItem, type RenderedPrompt, type Stub } from '#messages';
import { contentOf } from '../../request.js';
import { revisionsIn, type SelectedSummary } from '../../selection/selection.js';
import {
  type ItemOfTurn,
  note,
  renderInOrder,
  type RenderRequest,
  turnItems,
  type WordedParts,
} from '../shared/items.js';
import { correctionNote, recallNote } from './recall-wording.js';
import { leftOutNote, summaryHeading, summaryNote } from './summary-wording.js';

function summaryItem({ tag, contents, caches }: RenderRequest, selected: SelectedSummary): PromptItem {
  const summary = contentOf(contents, 'summary', selected.revision);
  const text = summary && summaryNote(summary, tag, selected.excerpt, caches);
  return note(text ?? `${summaryHeading(selected, tag)}\n${redactionMark}`);
}

/** What stands in for the left-out messages of a turn: the summaries of its parts, and a marker. */
function standIns(request: RenderRequest): Map<number, PromptItem[]> {
  const { selection, tag } = request;
  const byTurn = new Map<number, PromptItem[]>();
  const add = (turn: number, item: PromptItem): unknown =>
    byTurn.set(turn, [...(byTurn.get(turn) ?? []), item]);
  for (const selected of selection.summaries ?? [])
    if (selected.span) add(selected.firstTurn, summaryItem(request, selected));
  for (const leftOut of selection.leftOut ?? []) add(leftOut.turn, note(leftOutNote(leftOut, tag)));
  return byTurn;
}

/** The stand-ins of a turn follow the request that opens it. */
function withStandIns(turns: readonly ItemOfTurn[], pending: Map<number, PromptItem[]>): ItemOfTurn[] {
  return turns.flatMap((own) => {
    const { turn, item } = own;
    const notes = pending.get(turn);
    if (!notes) return own;
    pending.delete(turn);
    if (item.kind !== 'turn') return [item, ...notes].map((each) => ({ turn, item: each }));
    const opening = exchangesOf(item.messages)[0]!;
    const rest = item.messages.filter((message) => !opening.includes(message));
    const items: PromptItem[] = [
      { kind: 'turn', messages: opening },
      ...notes,
      { kind: 'turn', messages: rest },
    ];
    return items.map((each) => ({ turn, item: each }));
  });
}

function recalledItems({ selection, tag, contents }: RenderRequest): PromptItem[] {
  if (!selection.recalled) return [];
  const passages = new Map(selection.passages?.map(({ revision, ranges }) => [revision, ranges]));
  const messages = revisionsIn(selection.recalled).map((revision) => {
    const content = contentOf(contents, 'message', revision);
    return content && { content, passages: passages.get(revision) };
  });
  const corrections = (selection.corrections ?? []).map(({ revision, excerpt }) =>
    correctionNote(contentOf(contents, 'summary', revision), excerpt),
  );
  return [recallNote(messages, tag, selection.latestSentAt ?? 0), ...corrections].map(note);
}

export function wordedParts(request: RenderRequest, stubVersion: Stub['version'] = 2): WordedParts {
  const ofWholeTurns = (request.selection.summaries ?? []).filter(({ span }) => !span);
  return {
    summaries: ofWholeTurns.map((selected) => ({
      turn: selected.firstTurn,
      item: summaryItem(request, selected),
    })),
    turns: withStandIns(turnItems(request, stubVersion), standIns(request)),
    recalled: recalledItems(request),
  };
}

/** Renderer 2. Its output is frozen: see `renderers.ts`. */
export function renderV2(request: RenderRequest): RenderedPrompt {
  return renderInOrder(request, wordedParts(request));
}
