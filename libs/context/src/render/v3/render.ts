import type { RenderedPrompt, Stub } from '#messages';
import { note, renderInOrder, type RenderRequest, type WordedParts } from '../shared/items.js';
import { wordedParts } from '../v2/render.js';
import { blockNote, borrowedNote } from './borrowed-wording.js';

export function partsWithBorrowed(request: RenderRequest, stubVersion?: Stub['version']): WordedParts {
  const { selection, borrowedContents = new Map() } = request;
  const { block = [], recalled = [] } = selection.borrowed ?? {};
  const own = wordedParts(request, stubVersion);
  const elsewhere =
    recalled.length > 0 ? [note(borrowedNote(recalled, borrowedContents, selection.latestSentAt ?? 0))] : [];
  return {
    ...own,
    memories: block.length > 0 ? note(blockNote(block, borrowedContents)) : undefined,
    recalled: [...elsewhere, ...own.recalled],
  };
}

/** Renderer 3: renderer 2, with what the user's other conversations lend. Its output is frozen: see `renderers.ts`. */
export function renderV3(request: RenderRequest): RenderedPrompt {
  return renderInOrder(request, partsWithBorrowed(request));
}
