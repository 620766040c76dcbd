import { z } from 'zod';
import { importLineSchema, operationList } from '#contracts';

type Schema = z.core.JSONSchema.JSONSchema & { jsonText?: boolean };

function pathsIn(schema: Schema, path: string, root: Schema): string[] {
  if (schema.$ref) return pathsIn(root.$defs![schema.$ref.split('/').at(-1)!], path, root);
  const inner = [
    ...(schema.anyOf ?? []),
    ...(schema.allOf ?? []),
    ...[schema.items ?? []].flat(),
  ] as Schema[];
  if (inner.length > 0) return inner.flatMap((own) => pathsIn(own, path, root));
  if (schema.properties) {
    return Object.entries(schema.properties).flatMap(([name, own]) =>
      pathsIn(own as Schema, `${path}.${name}`, root),
    );
  }
  const types = [schema.type ?? 'any'].flat();
  return !schema.enum && types.some((type) => /^(?:string|object|array|any)$/.test(type)) ? [path] : [];
}

/** Every field of a request that takes a string or JSON of the caller's choice, as in `buildContext.documents.id`. */
export function textFields(): string[] {
  const schemas = [
    ...operationList.map(([name, { request }]) => [name, request] as const),
    ['importConversations', importLineSchema] as const,
  ];
  const paths = schemas.flatMap(([name, schema]) => {
    const root = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
    return pathsIn(root, name, root);
  });
  return [...new Set(paths)];
}

/** The JSON text at one of those paths of a request. */
export function valueAt(request: unknown, [name, ...rest]: readonly string[]): string {
  if (name === undefined || request == null) return JSON.stringify(request ?? null);
  if (Array.isArray(request)) return request.map((item) => valueAt(item, [name, ...rest])).join();
  return valueAt((request as Record<string, unknown>)[name], rest);
}
