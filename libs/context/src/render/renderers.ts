import { TurnlogError } from '#contracts';
import type { RenderedPrompt } from '#messages';
import type { PromptCaches } from '../caches/prompt-caches.js';
import type { PromptContents, PromptInputs } from '../request.js';
import type { Selection } from '../selection/selection.js';
import { renderV1 } from './v1/render.js';

// Receipts are replayed byte for byte, so the output of a released renderer is frozen. That covers its folder here
// and all that it calls: `renderPrompt` of libs/messages, with the wording of stubs, and `renderSummaryText` and
// `constraintLine` of libs/conversation. New wording needs a new folder and a new line in the table, and shared code
// may differ for it only behind an option. Planning and assembly measure with the current renderer's wording.

/** By the version that a receipt names. */
export const renderers: Record<number, typeof renderV1> = { 1: renderV1 };

/** The version that new prompts are rendered and recorded with. */
export const rendererVersion = 1;

/** Renders a selection with the renderer that it names. Content that was erased since leaves a marked gap. */
export function renderSelection(
  selection: Selection,
  tag: string,
  inputs: PromptInputs,
  contents: PromptContents,
  caches?: PromptCaches,
): RenderedPrompt {
  const render = renderers[selection.renderer];
  if (render) return render(selection, tag, inputs, contents, caches);
  throw new TurnlogError(
    'internal',
    `This prompt was recorded by a newer release, with renderer ${selection.renderer}. To replay it, upgrade Turnlog.`,
  );
}
