import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maskJson, maskText } from '../index.js';

const masked = (value: unknown, text: string) => JSON.parse(maskJson(JSON.stringify(value), text)!);

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return Object.entries(value ?? {}).flatMap(([key, inner]) => [key, ...stringsIn(inner)]);
}

describe('masking JSON', () => {
  it('gives nothing where the text does not occur in a decoded string', () => {
    expect(maskJson('{"a":"one\\ntwo"}', 'ntwo')).toBeUndefined();
    expect(maskJson('{"a":true}', 'true')).toBeUndefined();
    expect(maskJson('{"a":"b"}', '')).toBeUndefined();
  });

  it('reaches strings however they are escaped, keys, repeated keys and long numbers, and changes nothing else', () => {
    const json = '{ "a": "x \\u0035521", "a": 1.0, "k5521": [90000000000000005521] }';
    expect(maskJson(json, '5521')).toBe(
      '{ "a": "x [redacted]", "a": 1.0, "k[redacted]": ["9000000000000000[redacted]"] }',
    );
  });

  it('leaves JSON inside strings parseable', () => {
    const nested = (secret: unknown) => JSON.stringify({ body: JSON.stringify({ secret }) });
    expect(masked([nested('say "é"\n')], '"é"\n')).toEqual([nested('say [redacted]')]);
    expect(masked([nested(5521)], '5521')).toEqual([nested('[redacted]')]);
  });

  it('reaches escaped text in JSON that was cut off or stands in prose', () => {
    expect(masked(['Got {"n":"a\\tJos\\u00e9 b\\n'], 'José')).toEqual(['Got {"n":"a\\t[redacted] b\\n']);
    expect(maskText('Jos\\\\u00e9, José', 'José')).toBe('[redacted], [redacted]');
  });

  it('uses another mark where the usual one would hold or complete the text', () => {
    expect(masked(['a red car'], 'red')).toEqual(['a ███ car']);
    expect(masked([']aa'], ']a')).toEqual(['███a']);
  });

  it('never leaves the text behind', () => {
    const piece = fc.string({ unit: fc.constantFrom(...'ad[]1"\\n█'.split('')), minLength: 1, maxLength: 3 });
    const string = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
    const flat = fc.dictionary(string, fc.oneof(string, fc.nat(200)), { maxKeys: 3 });
    const value = fc.array(
      fc.oneof(
        flat,
        flat.map((inner) => JSON.stringify(inner)),
      ),
      { maxLength: 3 },
    );
    fc.assert(
      fc.property(value, piece, (data, text) => {
        const json = JSON.stringify(data);
        const left = stringsIn(JSON.parse(maskJson(json, text) ?? json));
        expect(left.filter((own) => own.includes(text))).toEqual([]);
      }),
      { seed: 3, numRuns: 3000 },
    );
  });
});
