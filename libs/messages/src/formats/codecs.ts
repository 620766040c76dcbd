import type { Format } from '#contracts';
import { aiSdk } from './ai-sdk/codec.js';
import { anthropic } from './anthropic/codec.js';
import type { Codec, FormatTraits } from './codec/codec.js';
import { gemini } from './gemini/codec.js';
import { openaiResponses } from './openai-responses/codec.js';
import { openai } from './openai/codec.js';

// One format also has messages for a UI, which `ui/` reads and writes.
export { withBareFiles } from './ai-sdk/files.js';
export { isToolPart, isUiMessage, modelMessagesOf, uiFormat } from './ai-sdk/ui-message.js';

export const codecs: Readonly<Record<Format, Codec>> = {
  openai,
  anthropic,
  'openai-responses': openaiResponses,
  'ai-sdk': aiSdk,
  gemini,
};

/** Whether the calls and results of two formats pair by the same thing, ids or names, and so can be compared by it. */
export function pairAlike(a: Format, b: Format): boolean {
  return codecs[a].resultsPairByPosition === codecs[b].resultsPairByPosition;
}

/** The part of each codec that other libraries may ask. */
export const formatTraits: Readonly<Record<Format, FormatTraits>> = { ...codecs };
