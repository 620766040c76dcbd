import { TurnlogError } from '#contracts';
import type { RenderedPrompt } from '#messages';
import type { PromptCaches } from '../caches/prompt-caches.js';
import type { BorrowedContents, PromptContents, PromptInputs } from '../request.js';
import type { Selection } from '../selection/selection.js';
import type { RenderRequest } from './shared/items.js';
import { renderV1 } from './v1/render.js';
import { renderV2 } from './v2/render.js';
import { renderV3 } from './v3/render.js';
import { renderV4 } from './v4/render.js';

// Receipts are replayed byte for byte, so the output of a released renderer is frozen. That covers its folder here
// and all that it calls: `shared/` and earlier renderers; `renderPrompt` of libs/messages, with its version of stubs, and a message's
// passages; and `linesOf` and the summary texts of libs/conversation. New wording needs a new folder and a new line in
// the table, and shared code may differ for it only behind an option. Assembly measures with the current wording.
// `prefix-renderer.ts` speeds up one version, and should move to the newest.

/** By the version that a receipt names. */
export const renderers: Record<number, (request: RenderRequest) => RenderedPrompt> = {
  1: renderV1,
  2: renderV2,
  3: renderV3,
  4: renderV4,
};

/** The version that new prompts are rendered and recorded with. */
export const rendererVersion = 4;

/** Renders a selection with the renderer that it names. Content that was erased since leaves a marked gap. */
export function renderSelection(
  selection: Selection,
  tag: string,
  inputs: PromptInputs,
  contents: PromptContents,
  { caches, borrowedContents }: { caches?: PromptCaches; borrowedContents?: BorrowedContents } = {},
): RenderedPrompt {
  const render = renderers[selection.renderer];
  if (render) return render({ selection, tag, inputs, contents, borrowedContents, caches });
  throw new TurnlogError(
    'internal',
    `This prompt was recorded by a newer release, with renderer ${selection.renderer}. To replay it, upgrade Turnlog.`,
  );
}
