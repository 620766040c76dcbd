import { invalidField, type Limits } from '#contracts';
import type { ModelTable } from '#messages';
import type { EmbedderConfig } from '#recall';
import type { StoreOptions } from '#store';
import type { SummarizerConfig } from '#summarizer';
import { readModels } from './read-models.js';
import type { ServiceVariables } from './variables.js';

/** The checked settings that hold with or without a server. */
export abstract class ServiceConfig {
  abstract readonly store: StoreOptions;
  abstract readonly summarizer: SummarizerConfig;
  abstract readonly embedder: EmbedderConfig | undefined;
  abstract readonly models: ModelTable;
  abstract readonly limits: Limits;
  abstract readonly cacheBytes: number;
  abstract readonly textCacheBytes: number;
  abstract readonly workers: number;
}

type NameOf = (variable: keyof ServiceVariables) => string;

/** `nameOf` says what an error calls a setting. */
export function serviceConfigOf(
  vars: ServiceVariables,
  nameOf: NameOf = (variable) => variable,
): Readonly<ServiceConfig> {
  return {
    store: {
      database: vars.TURNLOG_DATABASE,
      eventStore: vars.TURNLOG_EVENT_STORE,
      masterKey: vars.TURNLOG_MASTER_KEY,
    },
    summarizer: summarizerOf(vars, nameOf),
    embedder: embedderOf(vars),
    models: readModels(vars.TURNLOG_MODELS, nameOf('TURNLOG_MODELS')),
    limits: {
      requestBytes: vars.TURNLOG_MAX_REQUEST_BYTES,
      messagesPerRequest: vars.TURNLOG_MAX_MESSAGES,
      jsonDepth: vars.TURNLOG_MAX_JSON_DEPTH,
      idLength: vars.TURNLOG_MAX_ID_LENGTH,
    },
    cacheBytes: vars.TURNLOG_CACHE_BYTES,
    textCacheBytes: vars.TURNLOG_TEXT_CACHE_BYTES,
    workers: vars.TURNLOG_WORKERS,
  };
}

function summarizerOf(vars: ServiceVariables, nameOf: NameOf): ServiceConfig['summarizer'] {
  const { TURNLOG_SUMMARIZER: kind, TURNLOG_SUMMARIZER_MODEL: model } = vars;
  if (kind === 'extractive') return { kind };
  if (model === undefined) {
    throw invalidField(
      nameOf('TURNLOG_SUMMARIZER_MODEL'),
      `the ${kind} summarizer needs the name of a model.`,
    );
  }
  return {
    kind,
    model,
    baseUrl: vars.TURNLOG_SUMMARIZER_BASE_URL,
    apiKey: vars.TURNLOG_SUMMARIZER_API_KEY,
    timeoutMs: vars.TURNLOG_SUMMARIZER_TIMEOUT_MS,
    windowTokens: vars.TURNLOG_SUMMARIZER_WINDOW_TOKENS,
    outputTokens: vars.TURNLOG_SUMMARIZER_OUTPUT_TOKENS,
  };
}

function embedderOf(vars: ServiceVariables): ServiceConfig['embedder'] {
  if (vars.TURNLOG_EMBEDDER === 'none') return undefined;
  return {
    kind: vars.TURNLOG_EMBEDDER,
    model: vars.TURNLOG_EMBEDDER_MODEL,
    baseUrl: vars.TURNLOG_EMBEDDER_BASE_URL,
    apiKey: vars.TURNLOG_EMBEDDER_API_KEY,
  };
}
