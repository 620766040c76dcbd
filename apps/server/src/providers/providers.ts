import { anthropic } from './anthropic.js';
import { openai } from './openai.js';
import type { Provider } from './provider.js';

/** Every API that the proxy serves. Each gets its route, and its variable in the configuration, from this list. */
export const providers: readonly Provider[] = [openai, anthropic];
