import { z } from 'zod';
import { fieldPath, invalidField, operations, scopes } from '#contracts';
import { type Caller, defaultTenant } from '#memory';
import {
  type Credentials,
  type Environment,
  type Override,
  readVariables,
  type ServiceConfig,
  serviceConfigOf,
  type ServiceVariables,
  serviceVariables,
} from '#service';
import type { RunOptions } from './embedded-turnlog.js';
import type { CallerOptions, EmbeddedOptions } from './options.js';

export type Identity = { readonly caller: Caller } | { readonly credentials: Credentials };

/** The options that take the place of a variable. The variable's schema checks their values. */
const variables = {
  database: 'TURNLOG_DATABASE',
  eventStore: 'TURNLOG_EVENT_STORE',
  masterKey: 'TURNLOG_MASTER_KEY',
  summarizer: {
    kind: 'TURNLOG_SUMMARIZER',
    model: 'TURNLOG_SUMMARIZER_MODEL',
    baseUrl: 'TURNLOG_SUMMARIZER_BASE_URL',
    apiKey: 'TURNLOG_SUMMARIZER_API_KEY',
    timeoutMs: 'TURNLOG_SUMMARIZER_TIMEOUT_MS',
    windowTokens: 'TURNLOG_SUMMARIZER_WINDOW_TOKENS',
    outputTokens: 'TURNLOG_SUMMARIZER_OUTPUT_TOKENS',
  },
  embedder: {
    kind: 'TURNLOG_EMBEDDER',
    model: 'TURNLOG_EMBEDDER_MODEL',
    baseUrl: 'TURNLOG_EMBEDDER_BASE_URL',
    apiKey: 'TURNLOG_EMBEDDER_API_KEY',
  },
  models: 'TURNLOG_MODELS',
  limits: {
    requestBytes: 'TURNLOG_MAX_REQUEST_BYTES',
    messagesPerRequest: 'TURNLOG_MAX_MESSAGES',
    jsonDepth: 'TURNLOG_MAX_JSON_DEPTH',
    idLength: 'TURNLOG_MAX_ID_LENGTH',
  },
  cacheBytes: 'TURNLOG_CACHE_BYTES',
  textCacheBytes: 'TURNLOG_TEXT_CACHE_BYTES',
  workers: 'TURNLOG_WORKERS',
} satisfies VariableTree;

interface VariableTree {
  readonly [option: string]: keyof ServiceVariables | VariableTree;
}

const callerShape = {
  tenant: operations.createKey.request.shape.tenant,
  actor: z.string().min(1).max(200).optional(),
  apiKey: z.string().optional(),
};
const callerSchema = optionsObject(callerShape);
const listener = z.custom((value) => typeof value === 'function', 'expected a function').optional();
const milliseconds = z
  .union([z.number().min(0), z.literal(Infinity)], 'expected a number of milliseconds')
  .optional();
const runSchema = optionsObject({ timeoutMs: milliseconds, signal: z.instanceof(AbortSignal).optional() });
const optionsSchema = optionsObject({
  ...shapeOf(variables),
  ...callerShape,
  background: z.boolean().optional(),
  timeoutMs: milliseconds,
  maxRetries: z.int().min(0).optional(),
  onCommit: listener,
  onError: listener,
});

/** Throws `invalid_request`, naming the bad option or variable but never its value. */
export function readOptions(options: EmbeddedOptions, env: Environment): ServiceConfig {
  const overrides = [...overridesOf(variables, check(optionsSchema, options))];
  // As from a variable that a deployment forgot. Its chats would go to a local file that may be thrown away.
  if ('database' in options && options.database === undefined && !env.TURNLOG_DATABASE)
    throw invalidField(
      'database',
      'is undefined. Give a path or a URL, or leave the option out for the default.',
    );
  const nameOf = (variable: string): string => {
    const { name, value } = overrides.find((override) => override.variable === variable)!;
    return value === undefined && env[variable] ? variable : name;
  };
  const config = serviceConfigOf(readVariables(serviceVariables, env, overrides), nameOf);
  if (lacksKind(options.summarizer) && config.summarizer.kind === 'extractive')
    throw invalidField('summarizer.kind', 'is needed to use a model. Choose openai or anthropic.');
  if (lacksKind(options.embedder) && !config.embedder)
    throw invalidField('embedder.kind', 'is needed to use a model. Choose openai or local.');
  return config;
}

export function readRunOptions(options: RunOptions): RunOptions {
  return check(runSchema, options);
}

/** Without a `kind`, the model that the other fields name would silently go unused. */
function lacksKind({ kind, ...model }: { readonly kind?: string | undefined } = {}): boolean {
  return kind === undefined && Object.values(model).some((value) => value !== undefined);
}

/** Whoever can open the database holds everything in it, so a caller without a key has every scope. */
export function identityOf(options: CallerOptions): Identity {
  const { tenant, actor, apiKey } = options;
  if (apiKey === undefined)
    return { caller: { tenant: tenant ?? defaultTenant, actor: actor ?? 'embedded', scopes } };
  if (tenant === undefined && actor === undefined) return { credentials: { key: apiKey.trim() } };
  throw invalidField('apiKey', 'decides the tenant and the actor, so leave those out.');
}

/** The identity for `as`. A key or a tenant that a request failed to bring must not mean the opener's own rights. */
export function otherIdentityOf(caller: CallerOptions, opener: CallerOptions): Identity {
  const given = check(callerSchema, caller);
  const missing = Object.entries(caller).find(([, value]) => value === undefined);
  if (missing) throw invalidField(missing[0], 'is undefined.');
  if (given.apiKey !== undefined) return identityOf(given);
  if (given.tenant !== undefined) return identityOf({ actor: opener.actor, ...given });
  if (given.actor !== undefined) return identityOf({ ...opener, ...given });
  throw invalidField('options', 'expected a tenant, an actor or an apiKey.');
}

/** A misspelt `database` would otherwise put the conversations in the default file. */
function optionsObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const names = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: ({ code }) =>
      code === 'unrecognized_keys'
        ? `is no option. Choose from: ${names}`
        : `expected an object with any of: ${names}`,
  });
}

function shapeOf(tree: VariableTree): z.ZodRawShape {
  // Trimmed as a variable is, or a master key from a file would differ from the one that the server reads.
  const value = z.union([z.string().trim(), z.number()], 'expected a text or a number');
  const entries = Object.entries(tree).map(([name, node]) => [
    name,
    (typeof node === 'string' ? value : optionsObject(shapeOf(node))).optional(),
  ]);
  return Object.fromEntries(entries) as z.ZodRawShape;
}

function* overridesOf(tree: VariableTree, options: object = {}, prefix = ''): Generator<Override> {
  for (const [name, node] of Object.entries(tree)) {
    const value = (options as Record<string, never>)[name];
    if (typeof node === 'string') yield { variable: node, name: prefix + name, value };
    else yield* overridesOf(node, value, `${prefix}${name}.`);
  }
}

function check<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(options);
  if (!error) return data as z.output<Schema>;
  const issue = error.issues[0]!;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]!] : issue.path;
  throw invalidField(fieldPath(path) || 'options', `${issue.message}.`);
}
