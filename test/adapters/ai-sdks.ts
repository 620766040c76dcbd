import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai6 from 'ai';
import * as ai7 from 'ai-7';
import { createOpenAICompatible as createForAi7 } from 'openai-compatible-3';

/** Both majors of the AI SDK, under the older one's types so that one test serves both. */
export const aiSdks = [
  { major: 6, ai: ai6, createProvider: createOpenAICompatible },
  {
    major: 7,
    ai: ai7 as unknown as typeof ai6,
    createProvider: createForAi7 as unknown as typeof createOpenAICompatible,
  },
];
