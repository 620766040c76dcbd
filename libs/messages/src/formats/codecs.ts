import type { Format } from '#contracts';
import { aiSdk } from './ai-sdk.js';
import { anthropic } from './anthropic.js';
import type { Codec } from './codec.js';
import { openaiResponses } from './openai-responses.js';
import { openai } from './openai.js';

export const codecs: Readonly<Record<Format, Codec>> = {
  openai,
  anthropic,
  'openai-responses': openaiResponses,
  'ai-sdk': aiSdk,
};
