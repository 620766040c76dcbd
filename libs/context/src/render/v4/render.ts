import { counterFor, type RenderedPrompt } from '#messages';
import { renderInOrder, type RenderRequest, type WordedParts } from '../shared/items.js';
import { partsWithBorrowed } from '../v3/render.js';
import { withCarriedSetup } from './carried-setup.js';

export const stubVersion = 3;

export function partsV4(request: RenderRequest): WordedParts {
  const parts = partsWithBorrowed(request, stubVersion);
  return { ...parts, turns: withCarriedSetup(request, parts.turns) };
}

/** Renderer 4: renderer 3, mended by the model's rules that the receipt holds. Its output is frozen: see `renderers.ts`. */
export function renderV4(request: RenderRequest): RenderedPrompt {
  const { format, tokenizer, rules = {} } = request.selection;
  return renderInOrder(request, partsV4(request), counterFor({ format, tokenizer, rules }));
}
