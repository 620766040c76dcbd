import { counterFor, type RenderedPrompt } from '#messages';
import { renderInOrder, type RenderRequest } from '../shared/items.js';
import { partsWithBorrowed } from '../v3/render.js';
import { withCarriedSetup } from './carried-setup.js';

export const stubVersion = 3;

/** Renderer 4: renderer 3, mended by the model's rules that the receipt holds. Its output is frozen: see `renderers.ts`. */
export function renderV4(request: RenderRequest): RenderedPrompt {
  const { format, tokenizer, rules = {} } = request.selection;
  const counter = counterFor({ format, tokenizer, rules });
  const parts = partsWithBorrowed(request, stubVersion);
  return renderInOrder(request, { ...parts, turns: withCarriedSetup(request, parts.turns) }, counter);
}
