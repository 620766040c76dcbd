import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { invalidField } from '#contracts';
import { type Environment, readVariables, serviceConfigOf } from '#service';
import { upstreams } from '../providers/providers.js';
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
export function readConfig(env: Environment, flags: Flags = {}): Config {
  const overrides = Object.entries(flagVariables).map(([flag, variable]) => ({
    variable,
    name: `--${flag.replace(/[A-Z]/, '-$&').toLowerCase()}`,
    value: flags[flag as keyof Flags],
  }));
  const vars: Variables = readVariables(variablesSchema, env, overrides);
  return {
    ...serviceConfigOf(vars),
    host: vars.TURNLOG_HOST.replace(/^\[(.*)\]$/, '$1'),
    port: vars.TURNLOG_PORT,
    grpcPort: vars.TURNLOG_GRPC_PORT ?? (vars.TURNLOG_PORT === 0 ? 0 : 4781),
    isGrpcPortChosen: vars.TURNLOG_GRPC_PORT !== undefined,
    tls: tlsOf(vars),
    upstreams: Object.fromEntries(upstreams.map(({ variable }) => [variable, vars[variable]])),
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

function tracesOf(vars: Variables): Config['traces'] {
  const url =
    vars.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??
    vars.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/?$/, '/v1/traces');
  return url === undefined || vars.OTEL_SDK_DISABLED
    ? undefined
    : { url, serviceName: vars.OTEL_SERVICE_NAME };
}
