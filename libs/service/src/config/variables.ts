import { z } from 'zod';
import { defaultLimits } from '#contracts';
import { hourMs, httpUrl, oneOf, text, wholeNumber } from './variable-types.js';

const mebibyte = 1024 * 1024;

const database = text.refine(
  (place) => /^postgres(ql)?:\/\//.test(place) || (place.trim() !== '' && !place.includes('://')),
  'expected the path of a SQLite file, or a postgres:// URL',
);
const eventStore = text.regex(
  /^esdb(\+discover)?:\/\//,
  'expected a URL such as esdb://localhost:2113?tls=false, also for KurrentDB',
);

/** The variables that the server and the embedded mode both read. */
export const serviceVariables = z.object({
  TURNLOG_DATABASE: database.default('./data/turnlog.db'),
  TURNLOG_EVENT_STORE: eventStore.optional(),
  TURNLOG_MASTER_KEY: z.string().min(32, 'expected at least 32 characters').optional(),
  TURNLOG_CACHE_BYTES: wholeNumber(mebibyte, 1024 * 1024 * mebibyte).default(96 * mebibyte),
  TURNLOG_TEXT_CACHE_BYTES: wholeNumber(0, 1024 * 1024 * mebibyte).default(24 * mebibyte),

  TURNLOG_SUMMARIZER: oneOf('extractive', 'openai', 'anthropic').default('extractive'),
  TURNLOG_SUMMARIZER_MODEL: text.optional(),
  TURNLOG_SUMMARIZER_BASE_URL: httpUrl.optional(),
  TURNLOG_SUMMARIZER_API_KEY: text.optional(),
  TURNLOG_SUMMARIZER_TIMEOUT_MS: wholeNumber(1, hourMs).optional(),
  TURNLOG_SUMMARIZER_WINDOW_TOKENS: wholeNumber(2000, 100_000_000).optional(),
  TURNLOG_SUMMARIZER_OUTPUT_TOKENS: wholeNumber(1, 50_000_000).optional(),
  TURNLOG_WORKERS: wholeNumber(0, 1000).default(8),

  TURNLOG_EMBEDDER: oneOf('none', 'local', 'openai').default('none'),
  TURNLOG_EMBEDDER_MODEL: text.optional(),
  TURNLOG_EMBEDDER_BASE_URL: httpUrl.optional(),
  TURNLOG_EMBEDDER_API_KEY: text.optional(),

  TURNLOG_MODELS: text.optional(),

  // V8 holds no string over 512 MiB, and Node takes no request line over 16 KiB.
  TURNLOG_MAX_REQUEST_BYTES: wholeNumber(1024, 256 * mebibyte).default(defaultLimits.requestBytes),
  TURNLOG_MAX_MESSAGES: wholeNumber(1, 1_000_000).default(defaultLimits.messagesPerRequest),
  TURNLOG_MAX_JSON_DEPTH: wholeNumber(8, 1000).default(defaultLimits.jsonDepth),
  TURNLOG_MAX_ID_LENGTH: wholeNumber(64, 1000).default(defaultLimits.idLength),
});

export type ServiceVariables = z.output<typeof serviceVariables>;
