import type { RenderedPrompt } from '#messages';
import { note, renderInOrder, type RenderRequest } from '../shared/items.js';
import { wordedParts } from '../v2/render.js';
import { blockNote, borrowedNote } from './borrowed-wording.js';

/** Renderer 3: renderer 2, with what the user's other conversations lend. Its output is frozen: see `renderers.ts`. */
export function renderV3(request: RenderRequest): RenderedPrompt {
  const { selection, borrowedContents = new Map() } = request;
  const { block = [], recalled = [] } = selection.borrowed ?? {};
  const own = wordedParts(request);
  const elsewhere =
    recalled.length > 0 ? [note(borrowedNote(recalled, borrowedContents, selection.latestSentAt ?? 0))] : [];
  return renderInOrder(request, {
    ...own,
    memories: block.length > 0 ? note(blockNote(block, borrowedContents)) : undefined,
    recalled: [...elsewhere, ...own.recalled],
  });
}
