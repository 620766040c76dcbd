import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { invalidField } from '#contracts';
import { providers } from '../providers/providers.js';
import type { Config } from './config.js';
import { type Variables, variablesSchema } from './variables.js';

const flagVariables = {
  host: 'TURNLOG_HOST',
  port: 'TURNLOG_PORT',
  grpcPort: 'TURNLOG_GRPC_PORT',
  database: 'TURNLOG_DATABASE',
  eventStore: 'TURNLOG_EVENT_STORE',
} as const;

export type Flags = { readonly [Flag in keyof typeof flagVariables]?: string | number | undefined };

const readByOthers = /^TURNLOG_(URL|API_KEY|TO_MASTER_KEY|TEST_.*)$/;

/** A flag overrides its variable. Throws `invalid_request`, naming the bad setting but never its value. */
export function readConfig(env: Readonly<Record<string, string | undefined>>, flags: Flags = {}): Config {
  const set = readVariables(env, flags);
  return {
    host: set.TURNLOG_HOST.replace(/^\[(.*)\]$/, '$1'),
    port: set.TURNLOG_PORT,
    grpcPort: set.TURNLOG_GRPC_PORT ?? (set.TURNLOG_PORT === 0 ? 0 : 4781),
    isGrpcPortChosen: set.TURNLOG_GRPC_PORT !== undefined,
    tls: tlsOf(set),
    store: {
      database: set.TURNLOG_DATABASE,
      eventStore: set.TURNLOG_EVENT_STORE,
      masterKey: set.TURNLOG_MASTER_KEY,
    },
    summarizer: summarizerOf(set),
    embedder: embedderOf(set),
    upstreams: Object.fromEntries(providers.map(({ variable }) => [variable, set[variable]])),
    limits: {
      requestBytes: set.TURNLOG_MAX_REQUEST_BYTES,
      messagesPerRequest: set.TURNLOG_MAX_MESSAGES,
      jsonDepth: set.TURNLOG_MAX_JSON_DEPTH,
      idLength: set.TURNLOG_MAX_ID_LENGTH,
    },
    cacheBytes: set.TURNLOG_CACHE_BYTES,
    textCacheBytes: set.TURNLOG_TEXT_CACHE_BYTES,
    workers: set.TURNLOG_WORKERS,
    allowKeyless: set.TURNLOG_ALLOW_KEYLESS,
    allowedHosts: set.TURNLOG_ALLOWED_HOSTS,
    requestsPerMinute: set.TURNLOG_REQUESTS_PER_MINUTE,
    logLevel: set.TURNLOG_LOG_LEVEL,
    traces: tracesOf(set),
    heartbeatMs: set.TURNLOG_HEARTBEAT_MS,
    drain: { delayMs: set.TURNLOG_DRAIN_DELAY_MS, timeoutMs: set.TURNLOG_DRAIN_TIMEOUT_MS },
    unknownVariables: Object.keys(env).filter(
      (name) => name.startsWith('TURNLOG_') && !(name in variablesSchema.shape) && !readByOthers.test(name),
    ),
  };
}

function readVariables(env: Readonly<Record<string, string | undefined>>, flags: Flags): Variables {
  // Compose and Kubernetes pass a setting that nobody chose as an empty variable.
  const given = Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]),
  );
  const flagNames = new Map<string, string>();
  for (const [flag, variable] of Object.entries(flagVariables)) {
    const value = flags[flag as keyof Flags];
    if (value === undefined) continue;
    given[variable] = String(value);
    flagNames.set(variable, `--${flag.replace(/[A-Z]/, '-$&').toLowerCase()}`);
  }
  const { data, error } = variablesSchema.safeParse(given);
  if (!error) return data;
  const variable = String(error.issues[0]?.path[0]);
  throw invalidField(flagNames.get(variable) ?? variable, `${error.issues[0]?.message}.`);
}

function tlsOf(set: Variables): Config['tls'] {
  if (set.TURNLOG_TLS_CERT === undefined && set.TURNLOG_TLS_KEY === undefined) return undefined;
  const read = (variable: 'TURNLOG_TLS_CERT' | 'TURNLOG_TLS_KEY'): Buffer => {
    const path = set[variable];
    if (path === undefined) throw invalidField(variable, 'TLS needs both a certificate and its key.');
    return blaming(variable, 'expected the path of a readable PEM file', () => readFileSync(path));
  };
  const tls = { cert: read('TURNLOG_TLS_CERT'), key: read('TURNLOG_TLS_KEY') };
  blaming('TURNLOG_TLS_CERT', 'expected a certificate in PEM', () => createSecureContext({ cert: tls.cert }));
  blaming('TURNLOG_TLS_KEY', "expected the certificate's key in PEM, with no passphrase", () =>
    createSecureContext(tls),
  );
  return tls;
}

function blaming<Value>(variable: string, problem: string, attempt: () => Value): Value {
  try {
    return attempt();
  } catch (error) {
    throw invalidField(variable, `${problem} (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function summarizerOf(set: Variables): Config['summarizer'] {
  const { TURNLOG_SUMMARIZER: kind, TURNLOG_SUMMARIZER_MODEL: model } = set;
  if (kind === 'extractive') return { kind };
  if (model === undefined) {
    throw invalidField('TURNLOG_SUMMARIZER_MODEL', `the ${kind} summarizer needs the name of a model.`);
  }
  return {
    kind,
    model,
    baseUrl: set.TURNLOG_SUMMARIZER_BASE_URL,
    apiKey: set.TURNLOG_SUMMARIZER_API_KEY,
    timeoutMs: set.TURNLOG_SUMMARIZER_TIMEOUT_MS,
    windowTokens: set.TURNLOG_SUMMARIZER_WINDOW_TOKENS,
    outputTokens: set.TURNLOG_SUMMARIZER_OUTPUT_TOKENS,
  };
}

function embedderOf(set: Variables): Config['embedder'] {
  if (set.TURNLOG_EMBEDDER === 'none') return undefined;
  return {
    kind: set.TURNLOG_EMBEDDER,
    model: set.TURNLOG_EMBEDDER_MODEL,
    baseUrl: set.TURNLOG_EMBEDDER_BASE_URL,
    apiKey: set.TURNLOG_EMBEDDER_API_KEY,
  };
}

function tracesOf(set: Variables): Config['traces'] {
  const url =
    set.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? set.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/?$/, '/v1/traces');
  return url === undefined || set.OTEL_SDK_DISABLED ? undefined : { url, serviceName: set.OTEL_SERVICE_NAME };
}
