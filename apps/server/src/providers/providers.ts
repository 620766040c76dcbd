import { anthropic } from './anthropic.js';
import { openai } from './openai.js';
import type { Provider } from './provider.js';
import { responses } from './responses.js';

/** Every API whose calls the proxy records. Each gets its route from this list. */
export const providers: readonly Provider[] = [openai, responses, anthropic];

/** Each gets its variable in the configuration from this list. */
export const upstreams = [...new Set(providers.map(({ upstream }) => upstream))];
