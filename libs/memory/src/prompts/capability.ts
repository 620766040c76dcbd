import type { Capability } from '../core/index.js';
import { BuildContextHandler } from './build-context.js';
import { PromptBuilder } from './prompt-builder.js';
import { GetReceiptHandler } from './replay.js';

/** Builds the next prompt, and replays a recorded one. */
export const prompts: Capability = {
  providers: [PromptBuilder, BuildContextHandler, GetReceiptHandler],
};
