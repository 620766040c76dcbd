import type { Capability } from '../core/index.js';
import { BuildContextHandler } from './build-context.js';
import { LastPrompts } from './last-prompts.js';
import { Previewer, PreviewPromptHandler } from './preview-prompt.js';
import { PromptBuilder } from './prompt-builder.js';
import { GetReceiptHandler } from './replay.js';

/** Builds or previews the next prompt, and replays a recorded one. */
export const prompts: Capability = {
  providers: [
    LastPrompts,
    PromptBuilder,
    BuildContextHandler,
    Previewer,
    PreviewPromptHandler,
    GetReceiptHandler,
  ],
};
