import { z } from 'zod';
import { invalidField, type JsonObject, type Operation } from '#contracts';

type Coercion = (text: string) => unknown;

type Texts = Readonly<Record<string, string | string[]>>;

/** The fields of a request that travel as text, beside its body. */
export interface TextFields {
  readonly params: Texts;
  readonly query: Texts;
  readonly idempotencyKey: string | string[] | undefined;
}

/** Makes the function that adds those fields to the body, each in the type that the operation gives it. */
export function fieldReader(operation: Operation): (request: TextFields, body: JsonObject) => JsonObject {
  const shape: Record<string, z.ZodType> = operation.request.shape;
  const coercions = new Map(Object.entries(shape).map(([name, schema]) => [name, coercionFor(schema)]));
  const takesIdempotencyKey = 'idempotencyKey' in shape;

  return ({ params, query, idempotencyKey }, fields) => {
    for (const texts of [params, query]) {
      for (const name in texts) {
        const text = texts[name];
        if (typeof text !== 'string') throw invalidField(name.slice(0, 100), 'is given more than once.');
        addField(fields, name, coercions.get(name)?.(text) ?? text);
      }
    }
    if (takesIdempotencyKey && idempotencyKey !== undefined)
      addField(fields, 'idempotencyKey', idempotencyKey);
    return fields;
  };
}

function addField(fields: JsonObject, name: string, value: unknown): void {
  if (Object.hasOwn(fields, name) && fields[name] !== value) {
    throw invalidField(name.slice(0, 100), 'is given twice, with different values.');
  }
  fields[name] = value;
}

/** Text that is not of the field's type stays text, for the schema to refuse. */
function coercionFor(schema: z.core.$ZodType): Coercion | undefined {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return coercionFor(schema.unwrap());
  if (schema instanceof z.ZodNumber) return (text) => (/^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text);
  if (schema instanceof z.ZodBoolean) return (text) => booleanText.safeParse(text).data;
  // In a query, the unescaped "+" of a time's offset arrives as a space.
  if (schema instanceof z.ZodPipe) return (text) => text.replace(/(:\d\d(?:\.\d+)?) (?=\d\d)/, '$1+');
  return undefined;
}

const booleanText = z.stringbool({ truthy: ['true', '1'], falsy: ['false', '0'] });
