import { z } from 'zod';
import { defaultLimits } from '#contracts';
import type { Upstream } from '../providers/provider.js';
import { upstreams } from '../providers/providers.js';

const mebibyte = 1024 * 1024;
const hourMs = 3_600_000;

const text = z.string();

function wholeNumber(least: number, most: number): z.ZodType<number, string> {
  return z
    .string()
    .refine(
      (digits) => /^\d+$/.test(digits) && Number(digits) >= least && Number(digits) <= most,
      `expected a whole number from ${least} to ${most}, in digits only`,
    )
    .transform(Number);
}

function oneOf<const Choice extends string>(...choices: Choice[]): z.ZodType<Choice, string> {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(choices, `expected one of ${choices.join(', ')}`));
}

const yesOrNo = z.string().pipe(z.stringbool('expected true or false'));
const httpUrl = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' });

const database = text.refine(
  (place) => /^postgres(ql)?:\/\//.test(place) || (place.trim() !== '' && !place.includes('://')),
  'expected the path of a SQLite file, or a postgres:// URL',
);
const eventStore = text.regex(
  /^esdb(\+discover)?:\/\//,
  'expected a URL such as esdb://localhost:2113?tls=false, also for KurrentDB',
);

const hostNames = z
  .string()
  .transform((list): string[] => list.toLowerCase().match(/[^\s,]+/g) ?? [])
  .pipe(z.array(z.string().regex(/^[\w.-]+$/, 'expected host names with no scheme or port')));

/** Every variable that the server reads. docs/reference/configuration.md describes each. */
export const variablesSchema = z.object({
  TURNLOG_HOST: z.string().min(1, 'expected an address').default('127.0.0.1'),
  TURNLOG_PORT: wholeNumber(0, 65_535).default(4780),
  TURNLOG_GRPC_PORT: wholeNumber(0, 65_535).optional(),
  TURNLOG_TLS_CERT: text.optional(),
  TURNLOG_TLS_KEY: text.optional(),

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
  ...Object.fromEntries(upstreams.map(({ variable }) => [variable, httpUrl.optional()])),

  TURNLOG_ALLOW_KEYLESS: yesOrNo.default(false),
  TURNLOG_ALLOWED_HOSTS: hostNames.default([]),
  TURNLOG_REQUESTS_PER_MINUTE: wholeNumber(0, 1_000_000_000).default(0),

  // V8 holds no string over 512 MiB, and Node takes no request line over 16 KiB.
  TURNLOG_MAX_REQUEST_BYTES: wholeNumber(1024, 256 * mebibyte).default(defaultLimits.requestBytes),
  TURNLOG_MAX_MESSAGES: wholeNumber(1, 1_000_000).default(defaultLimits.messagesPerRequest),
  TURNLOG_MAX_JSON_DEPTH: wholeNumber(8, 1000).default(defaultLimits.jsonDepth),
  TURNLOG_MAX_ID_LENGTH: wholeNumber(64, 1000).default(defaultLimits.idLength),

  TURNLOG_LOG_LEVEL: oneOf('debug', 'info', 'warn', 'error', 'silent').default('info'),
  TURNLOG_HEARTBEAT_MS: wholeNumber(10, hourMs).default(15_000),
  TURNLOG_DRAIN_DELAY_MS: wholeNumber(0, hourMs).default(0),
  TURNLOG_DRAIN_TIMEOUT_MS: wholeNumber(0, hourMs).default(20_000),

  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl.optional(),
  OTEL_SERVICE_NAME: text.default('turnlog'),
  OTEL_SDK_DISABLED: yesOrNo.default(false),
});

export type Variables = z.output<typeof variablesSchema> & Partial<Record<Upstream['variable'], string>>;
