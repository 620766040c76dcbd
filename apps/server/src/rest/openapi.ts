import { createRequire } from 'node:module';
import { z } from 'zod';
import {
  errorTable,
  type Operation,
  operationGroups,
  operationList,
  type OperationName,
  pathFields,
  problemSchema,
  streamTypes,
  takesBody,
} from '#contracts';
import { problemType } from './problem.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Schemas = Record<string, JsonSchema>;

const manifest = createRequire(import.meta.url)('turnlog/package.json') as Record<string, string>;

const lastEventId = {
  name: 'Last-Event-ID',
  in: 'header',
  description: 'Resume after this revision. It overrides `fromRevision`.',
  schema: { type: 'string', pattern: '^[0-9]{1,15}$' },
};

const linesBody = {
  description: 'One JSON object on each line.',
  // Any type is taken, and many tools can send only the second.
  content: {
    [streamTypes.lines]: { schema: { type: 'string' } },
    'text/plain': { schema: { type: 'string' } },
  },
};

const messages = [{ role: 'user', content: 'Deploy to staging. Production needs approval.' }];

/** For the bodies where Swagger UI's own guess, from the schema, would be refused. */
const examples: Record<string, object> = {
  appendMessages: { messages },
  resendMessages: { messages },
  editTurn: { messages },
  buildContext: { budget: 2000 },
  rewind: { toTurn: 1 },
  redact: { reason: 'The user asked for it.', text: 'staging' },
} satisfies Partial<Record<OperationName, object>>;

/** The OpenAPI 3.1 document, derived from the table of operations. */
export function openApiDocument(): object {
  const { own, shared } = jsonSchemas();
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, group] of Object.entries(operationGroups)) {
    for (const [name, operation] of Object.entries<Operation>(group)) {
      (paths[operation.path] ??= {})[operation.method.toLowerCase()] = {
        operationId: name,
        tags: [tag],
        summary: operation.summary,
        description:
          operation.scope === 'none' ? 'Needs no scope.' : `Needs the scope \`${operation.scope}\`.`,
        // A generated client tells from this which calls only read, and so are safe to retry.
        'x-scope': operation.scope,
        ...requestOf(operation, own[`${name}Request`] ?? {}, examples[name]),
        responses: { 200: answerOf(operation, own[`${name}Response`] ?? {}), ...errorAnswers() },
      };
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Turnlog', version: manifest.version, description: manifest.description },
    tags: Object.keys(operationGroups).map((name) => ({ name })),
    security: [{ key: [] }, {}],
    paths,
    components: {
      schemas: shared,
      securitySchemes: {
        key: { type: 'http', scheme: 'bearer', description: 'Needed once the server has any key.' },
      },
    },
  };
}

/** All are converted at once, so that those with an id become shared components. */
function jsonSchemas(): { own: Schemas; shared: Schemas } {
  const all = operationList.flatMap(([name, { request, response }]) => [
    [`${name}Request`, request],
    [`${name}Response`, response],
  ]);
  const converted = z.toJSONSchema(z.object({ ...Object.fromEntries(all), problemSchema }), { io: 'input' });
  const text = JSON.stringify(converted, (name, value: unknown) => (name === 'jsonText' ? undefined : value));
  const { properties, $defs } = JSON.parse(text.replaceAll('#/$defs/', '#/components/schemas/')) as {
    properties: Schemas;
    $defs: Schemas;
  };
  return { own: properties, shared: $defs };
}

function requestOf(
  operation: Operation,
  { properties = {}, required = [], ...object }: JsonSchema,
  example?: object,
): object {
  const parameters: object[] = operation.streams === 'events' ? [lastEventId] : [];
  const body: Schemas = {};
  for (const [name, schema] of Object.entries(properties as Schemas)) {
    const parameter = { name, description: schema.description, required: required.includes(name), schema };
    if (pathFields(operation).includes(name)) parameters.push({ ...parameter, in: 'path' });
    else if (name === 'idempotencyKey')
      parameters.push({ ...parameter, name: 'Idempotency-Key', in: 'header' });
    else if (takesBody(operation)) body[name] = schema;
    else parameters.push({ ...parameter, in: 'query' });
  }
  if (!takesBody(operation)) return { parameters, requestBody: operation.takesLines && linesBody };
  const needed = required.filter((name) => name in body);
  const schema = { ...object, properties: body, required: needed };
  return {
    parameters,
    requestBody: { required: needed.length > 0, content: { 'application/json': { schema, example } } },
  };
}

function answerOf({ streams }: Operation, schema: JsonSchema): object {
  if (!streams) return { description: 'Done.', content: { 'application/json': { schema } } };
  const item = streams === 'lines' ? 'line' : "event's `data`";
  return {
    description: `A stream. Each ${item} is JSON, as in \`x-item-schema\`. A stream that fails is cut off.`,
    content: { [streamTypes[streams]]: { 'x-item-schema': schema } },
  };
}

function errorAnswers(): Record<number, object> {
  const codes = new Map<number, string[]>();
  for (const [code, { http }] of Object.entries(errorTable))
    codes.set(http, [...(codes.get(http) ?? []), code]);
  const content = { [problemType]: { schema: { $ref: '#/components/schemas/Problem' } } };
  return Object.fromEntries(
    Array.from(codes, ([status, names]) => [status, { description: names.join(', '), content }]),
  );
}
