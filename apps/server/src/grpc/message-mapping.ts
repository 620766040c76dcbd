import {
  create,
  type DescEnum,
  type DescField,
  type DescMessage,
  type Message,
  ScalarType,
} from '@bufbuild/protobuf';
import { type Timestamp, timestampFromMs, TimestampSchema } from '@bufbuild/protobuf/wkt';
import { z } from 'zod';
import { fieldPath, invalidField, JsonText, type Limits, readJson, timeOf } from '#contracts';

export type Fields = Record<string, unknown>;
type Path = readonly (string | number)[];
type Schema = z.core.$ZodType;

/** Converts a value between its protobuf form (`Wire`) and its REST form. The schemas do the validation. */
export interface Mapping<Wire = unknown, Value = unknown> {
  read(wire: Wire, path: Path): Value;
  write(value: Value): Wire;
}

/** Protobuf has no `null`, so a patch lists the fields that are null in a field of this name. */
const clearField = 'clear';

/** The years 1 to 9999, which are all that a Timestamp may hold. */
const [earliestSeconds, latestSeconds] = [-62_135_596_800n, 253_402_300_799n];

/** Pairs each field of a message with the schema's field of the same JSON name. */
export function messageMapping(
  desc: DescMessage,
  { shape }: z.ZodObject,
  limits: Limits,
): Mapping<Message, Fields> {
  const pairs = desc.fields.flatMap((field) => {
    const schema: Schema | undefined = shape[field.jsonName];
    return schema ? [{ field, schema, mapping: fieldMapping(field, schema, limits) }] : [];
  });
  const nullable = pairs.filter(({ schema }) => isNullable(schema)).map(({ field }) => field);

  return {
    read(message, path) {
      refuseUnknownFields(message, path);
      const wire = message as Fields;
      const fields: Fields = {};
      for (const { field, mapping } of pairs) {
        if (wire[field.localName] === undefined) continue;
        const value = mapping.read(wire[field.localName], [...path, field.jsonName]);
        if (value !== undefined) fields[field.jsonName] = value;
      }
      if (desc.field[clearField]) clear(fields, wire[clearField] as string[], nullable, path);
      return fields;
    },
    write(fields) {
      const wire: Fields = {};
      for (const { field, mapping } of pairs) {
        const value = fields[field.jsonName];
        if (value !== undefined) wire[field.localName] = mapping.write(value);
      }
      return create(desc, wire);
    },
  };
}

/** REST refuses unknown fields too. Ignoring a condition that a newer client has set would be worse than failing. */
function refuseUnknownFields({ $unknown: [unknown] = [], $typeName }: Message, path: Path): void {
  if (!unknown) return;
  const problem = `${$typeName} has no field ${unknown.no} in this release. Generate the client from its .proto.`;
  throw invalidField(fieldPath(path) || 'request', problem);
}

function clear(fields: Fields, names: readonly string[], nullable: readonly DescField[], path: Path): void {
  names.forEach((name, index) => {
    const field = nullable.find((candidate) => candidate.name === name || candidate.jsonName === name);
    if (!field) {
      const choices = nullable.map((candidate) => candidate.name).join(', ');
      throw invalidField(fieldPath([...path, clearField, index]), `expected one of ${choices}.`);
    }
    if (fields[field.jsonName] != null) {
      throw invalidField(fieldPath([...path, field.jsonName]), 'is both given and cleared. Choose one.');
    }
    fields[field.jsonName] = null;
  });
}

function fieldMapping(field: DescField, schema: Schema, limits: Limits): Mapping {
  const inner = unwrap(schema);
  if (field.fieldKind !== 'list') return valueMapping(field, inner, limits);
  const item = valueMapping(field, inner instanceof z.ZodArray ? inner.element : inner, limits);
  const list: Mapping<unknown[], unknown> = {
    read(items, path) {
      if (items.length === 0 && schema instanceof z.ZodOptional) return undefined;
      // A field that takes one value or a list, as `sentAt` does, is always a list in protobuf.
      if (items.length === 1 && inner instanceof z.ZodUnion) return item.read(items[0], path);
      return items.map((wire, index) => item.read(wire, [...path, index]));
    },
    write: (values: unknown[]) => values.map((value) => item.write(value)),
  };
  return list;
}

function valueMapping(field: DescField, schema: Schema, limits: Limits): Mapping {
  if (field.message?.typeName === TimestampSchema.typeName) return timeMapping;
  if (field.message) return messageMapping(field.message, schema as z.ZodObject, limits);
  if (field.enum) return enumMapping(field.enum, schema as z.ZodEnum);
  if (field.scalar === ScalarType.INT64) return longMapping;
  return z.globalRegistry.get(schema)?.jsonText ? jsonMapping(limits) : plainMapping;
}

const plainMapping: Mapping = { read: (wire) => wire, write: (value) => value };

const longMapping: Mapping<bigint, number> = { read: Number, write: BigInt };

const timeMapping: Mapping<Timestamp, string> = {
  read(time, path) {
    const { seconds, nanos } = time;
    if (seconds < earliestSeconds || seconds > latestSeconds || nanos < 0 || nanos >= 1e9) {
      throw invalidField(fieldPath(path), 'is not a valid Timestamp. Its `seconds` are not milliseconds.');
    }
    return timeOf(Number(seconds) * 1000 + Math.floor(nanos / 1e6));
  },
  write: (text) => timestampFromMs(Date.parse(text)),
};

/** `FORMAT_AI_SDK` is `ai-sdk`, and `FORMAT_UNSPECIFIED` is no value. */
function enumMapping({ values }: DescEnum, { options }: z.ZodEnum): Mapping<number> {
  const numberOf = (option: unknown): number =>
    values.find(({ localName }) => localName === String(option).toUpperCase().replaceAll('-', '_'))?.number ??
    0;
  const numbers = new Map<unknown, number>(options.map((option) => [option, numberOf(option)]));
  const byNumber = new Map(options.map((option) => [numberOf(option), option]));
  return {
    // A number that is no option is passed on, for the schema to refuse.
    read: (number) => (number === 0 ? undefined : (byNumber.get(number) ?? number)),
    write: (option) => numbers.get(option) ?? 0,
  };
}

function jsonMapping({ jsonDepth }: Limits): Mapping<string> {
  return {
    read(wire, path) {
      const text = wire.trim();
      return readJson(text, jsonDepth, fieldPath(path)) === null ? null : new JsonText(text);
    },
    // UTF-8 cannot hold a lone surrogate, but JSON's escape for it can.
    write: (value) =>
      JsonText.of(value).text.replaceAll(/\p{Surrogate}/gu, (lone) => JSON.stringify(lone).slice(1, -1)),
  };
}

function unwrap(schema: Schema): Schema {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodNullable
    ? unwrap(schema.unwrap())
    : schema;
}

function isNullable(schema: Schema): boolean {
  return schema instanceof z.ZodOptional ? isNullable(schema.unwrap()) : schema instanceof z.ZodNullable;
}
