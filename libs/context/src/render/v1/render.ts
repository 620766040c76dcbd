import { redactionMark } from '#contracts';
import type { RenderedPrompt } from '#messages';
import { contentOf } from '../../request.js';
import { revisionsIn } from '../../selection/selection.js';
import { note, renderInOrder, type RenderRequest, turnItems } from '../shared/items.js';
import { recallNote, summaryHeading, summaryNote } from './wording.js';

/** Renderer 1. Its output is frozen: see `renderers.ts`. */
export function renderV1(request: RenderRequest): RenderedPrompt {
  const { selection, tag, contents } = request;
  const summaries = (selection.summaries ?? []).map((selected) => {
    const summary = contentOf(contents, 'summary', selected.revision);
    const text = summary && summaryNote(summary, tag, selected.excerpt);
    return {
      turn: selected.firstTurn,
      item: note(text ?? `${summaryHeading(selected, tag)}\n${redactionMark}`),
    };
  });
  const messages = revisionsIn(selection.recalled).map((at) => contentOf(contents, 'message', at));
  const recalled = selection.recalled ? [note(recallNote(messages))] : [];
  return renderInOrder(request, { summaries, turns: turnItems(request, 1), recalled });
}
