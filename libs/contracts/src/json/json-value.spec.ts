import fc from 'fast-check';
import { expect, it } from 'vitest';
import { JsonText, writeJson } from './json-text.js';
import { jsonValueOf, RepeatedJson } from './json-value.js';

const key = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'constructor', '7', '1'));
const texts = fc.oneof(fc.json(), fc.constant('{"__proto__": {"a": [1]}, "2": 1e400, "1": -0}'));
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(undefined, null, true, -0, NaN, Infinity, new Date(0)),
    fc.double(),
    fc.string({ unit: 'binary' }),
    texts.map((text) => new JsonText(text)),
    texts.map((text) => new RepeatedJson(text)),
    fc.array(tie('value')),
    fc.dictionary(key, tie('value')),
  ),
}));

function objectsIn(value: unknown): unknown[] {
  return typeof value === 'object' && value ? [value, ...Object.values(value).flatMap(objectsIn)] : [];
}

it('gives what writing and parsing gives, in new objects each time', () => {
  const property = fc.property(values, (value) => {
    const parsed: unknown = JSON.parse(writeJson(value));
    const [first, second] = [jsonValueOf(value), jsonValueOf(value)];
    expect([first, second]).toEqual([parsed, parsed]);
    expect(JSON.stringify(first)).toBe(JSON.stringify(parsed));
    const others = new Set([...objectsIn(value), ...objectsIn(first)]);
    expect(objectsIn(second).filter((own) => others.has(own))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
