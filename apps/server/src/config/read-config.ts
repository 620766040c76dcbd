import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { invalidField } from '#contracts';
import { upstreams } from '../providers/providers.js';
import type { Config } from './config.js';
import { readModels } from './read-models.js';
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
  const vars = readVariables(env, flags);
  return {
    host: vars.TURNLOG_HOST.replace(/^\[(.*)\]$/, '$1'),
    port: vars.TURNLOG_PORT,
    grpcPort: vars.TURNLOG_GRPC_PORT ?? (vars.TURNLOG_PORT === 0 ? 0 : 4781),
    isGrpcPortChosen: vars.TURNLOG_GRPC_PORT !== undefined,
    tls: tlsOf(vars),
    store: {
      database: vars.TURNLOG_DATABASE,
      eventStore: vars.TURNLOG_EVENT_STORE,
      masterKey: vars.TURNLOG_MASTER_KEY,
    },
    summarizer: summarizerOf(vars),
    embedder: embedderOf(vars),
    upstreams: Object.fromEntries(upstreams.map(({ variable }) => [variable, vars[variable]])),
    models: readModels(vars.TURNLOG_MODELS),
    limits: {
      requestBytes: vars.TURNLOG_MAX_REQUEST_BYTES,
      messagesPerRequest: vars.TURNLOG_MAX_MESSAGES,
      jsonDepth: vars.TURNLOG_MAX_JSON_DEPTH,
      idLength: vars.TURNLOG_MAX_ID_LENGTH,
    },
    cacheBytes: vars.TURNLOG_CACHE_BYTES,
    textCacheBytes: vars.TURNLOG_TEXT_CACHE_BYTES,
    workers: vars.TURNLOG_WORKERS,
    allowKeyless: vars.TURNLOG_ALLOW_KEYLESS,
    allowedHosts: vars.TURNLOG_ALLOWED_HOSTS,
    requestsPerMinute: vars.TURNLOG_REQUESTS_PER_MINUTE,
    logLevel: vars.TURNLOG_LOG_LEVEL,
    traces: tracesOf(vars),
    heartbeatMs: vars.TURNLOG_HEARTBEAT_MS,
    drain: { delayMs: vars.TURNLOG_DRAIN_DELAY_MS, timeoutMs: vars.TURNLOG_DRAIN_TIMEOUT_MS },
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

function tlsOf(vars: Variables): Config['tls'] {
  if (vars.TURNLOG_TLS_CERT === undefined && vars.TURNLOG_TLS_KEY === undefined) return undefined;
  const read = (variable: 'TURNLOG_TLS_CERT' | 'TURNLOG_TLS_KEY'): Buffer => {
    const path = vars[variable];
    if (path === undefined) throw invalidField(variable, 'TLS needs both a certificate and its key.');
    return orInvalid(variable, 'expected the path of a readable PEM file', () => readFileSync(path));
  };
  const tls = { cert: read('TURNLOG_TLS_CERT'), key: read('TURNLOG_TLS_KEY') };
  orInvalid('TURNLOG_TLS_CERT', 'expected a certificate in PEM', () =>
    createSecureContext({ cert: tls.cert }),
  );
  orInvalid('TURNLOG_TLS_KEY', "expected the certificate's key in PEM, with no passphrase", () =>
    createSecureContext(tls),
  );
  return tls;
}

function orInvalid<Value>(variable: string, problem: string, attempt: () => Value): Value {
  try {
    return attempt();
  } catch (error) {
    throw invalidField(variable, `${problem} (${(error as NodeJS.ErrnoException).code}).`);
  }
}

function summarizerOf(vars: Variables): Config['summarizer'] {
  const { TURNLOG_SUMMARIZER: kind, TURNLOG_SUMMARIZER_MODEL: model } = vars;
  if (kind === 'extractive') return { kind };
  if (model === undefined) {
    throw invalidField('TURNLOG_SUMMARIZER_MODEL', `the ${kind} summarizer needs the name of a model.`);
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

function embedderOf(vars: Variables): Config['embedder'] {
  if (vars.TURNLOG_EMBEDDER === 'none') return undefined;
  return {
    kind: vars.TURNLOG_EMBEDDER,
    model: vars.TURNLOG_EMBEDDER_MODEL,
    baseUrl: vars.TURNLOG_EMBEDDER_BASE_URL,
    apiKey: vars.TURNLOG_EMBEDDER_API_KEY,
  };
}

function tracesOf(vars: Variables): Config['traces'] {
  const url =
    vars.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??
    vars.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/?$/, '/v1/traces');
  return url === undefined || vars.OTEL_SDK_DISABLED
    ? undefined
    : { url, serviceName: vars.OTEL_SERVICE_NAME };
}
