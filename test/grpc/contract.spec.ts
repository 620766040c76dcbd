import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type DescField, type DescMessage, ScalarType } from '@bufbuild/protobuf';
import { FeatureSet_FieldPresence } from '@bufbuild/protobuf/wkt';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { instant, operationList } from '#contracts';
import { typedLines } from '../../apps/server/src/grpc/method-codec.js';
import { isJsonText, service } from './client.js';

// Each side is written out in the same notation, a line for each field, so that a failure shows the difference.

function ofSchema(schema: z.ZodType, io: 'input' | 'output') {
  const root: any = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def === instant._zod.def) jsonSchema.format = 'date-time';
    },
  });
  const resolve = (node: any): any => (node.$ref ? resolve(root.$defs[node.$ref.split('/').at(-1)]) : node);

  function linesOf(given: any, path: string, marks = ''): string[] {
    const node = resolve(given);
    const choices: any[] = node.anyOf ?? [node.type].flat().map((type) => ({ ...node, type }));
    if (choices.length > 1) {
      const [first, second] = choices;
      // The one other union is a value or a list of them.
      return second.type === 'null' ? linesOf(first, path, `${marks} nullable`) : linesOf(second, path);
    }
    if (node.jsonText) return [`${path}: json${marks}`];
    if (node.type === 'array') return linesOf(node.items, `${path}[]`);
    // An error's code is the same text over both transports.
    if (path.endsWith('.error.code')) return [`${path}: string`];
    if (node.enum) return [`${path}: ${node.enum.toSorted().join('|').replaceAll('-', '_')}`];
    if (node.format === 'date-time') return [`${path}: time`];
    if (node.type !== 'object') return [`${path}: ${node.type}${marks}`];
    return Object.entries(node.properties).flatMap(([name, field]) =>
      linesOf(field, `${path}.${name}`, node.required?.includes(name) ? '' : ' optional'),
    );
  }
  return linesOf(root, '').sort();
}

const scalarNames: Partial<Record<ScalarType, string>> = {
  [ScalarType.STRING]: 'string',
  [ScalarType.BOOL]: 'boolean',
  [ScalarType.INT32]: 'integer',
  [ScalarType.INT64]: 'integer',
  [ScalarType.DOUBLE]: 'number',
};

function ofMessage(desc: DescMessage, parent = ''): string[] {
  const linesOf = (field: DescField) => {
    const path = `${parent}.${field.jsonName}${field.fieldKind === 'list' ? '[]' : ''}`;
    if (field.message)
      return field.message.name === 'Timestamp' ? [`${path}: time`] : ofMessage(field.message, path);
    if (field.enum) {
      const words = field.enum.values.slice(1).map(({ localName }) => localName.toLowerCase());
      return [`${path}: ${words.sort().join('|')}`];
    }
    const isOptional = field.presence === FeatureSet_FieldPresence.EXPLICIT;
    const marks = `${isOptional ? ' optional' : ''}${isOptional && desc.field.clear ? ' nullable' : ''}`;
    return [`${path}: ${isJsonText(field) ? 'json' : scalarNames[field.scalar!]}${marks}`];
  };
  return desc.fields
    .filter(({ name }) => name !== 'clear')
    .flatMap(linesOf)
    .sort();
}

it('has a method for each operation, and no other', () => {
  expect(service.methods.map(({ localName }) => localName).sort()).toEqual(
    operationList.map(([name]) => name).sort(),
  );
});

describe.each(operationList)('%s', (name, { request, response, streams, takesLines }) => {
  const method = service.method[name]!;
  const jsonLine = z.string().meta({ jsonText: true });

  it('streams in the same directions', () => {
    expect(method.proto).toMatchObject({ clientStreaming: !!takesLines, serverStreaming: !!streams });
  });

  it('takes the same fields, of the same types and presence', () => {
    const schema = takesLines ? request.extend({ line: typedLines[name] ?? jsonLine }) : request;
    expect(ofMessage(method.input)).toEqual(ofSchema(schema, 'input'));
  });

  it('answers the same fields, of the same types and presence', () => {
    const schema = response instanceof z.ZodObject ? response : z.object({ line: response });
    expect(ofMessage(method.output)).toEqual(ofSchema(schema, 'output'));
  });
});

describe('buf', () => {
  const contracts = fileURLToPath(new URL('../../libs/contracts', import.meta.url));
  const command = fileURLToPath(new URL('../../node_modules/@bufbuild/buf/bin/buf', import.meta.url));
  const buf = (...args: string[]) => spawnSync(process.execPath, [command, ...args]);

  it('made the served descriptors from the .proto files as they are now', () => {
    const { stdout } = buf('build', contracts, '--as-file-descriptor-set', '-o', '-');
    expect(stdout.equals(readFileSync(`${contracts}/proto/descriptors.binpb`)), 'Run "npm run proto".').toBe(
      true,
    );
  });

  it('refuses to renumber a released field', () => {
    const copy = mkdtempSync(join(tmpdir(), 'turnlog-proto-'));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    for (const part of ['buf.yaml', 'proto'])
      cpSync(`${contracts}/${part}`, `${copy}/${part}`, { recursive: true });
    const breaking = () => buf('breaking', copy, '--against', `${contracts}/released.binpb`);
    expect(breaking().status).toBe(0);

    const file = `${copy}/proto/turnlog/v1/problem.proto`;
    writeFileSync(file, readFileSync(file, 'utf8').replace('code = 4', 'code = 40'));
    expect(String(breaking().stdout)).toContain(
      'field "4" with name "code" on message "Problem" was deleted',
    );
  });
});
