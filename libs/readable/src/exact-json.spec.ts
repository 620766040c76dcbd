import { expect, it } from 'vitest';
import { indentedJson, parseExact } from './exact-json.js';

it('indents as JSON.stringify does', () => {
  const value = {
    list: [1, undefined, [], { a: 'two\nlines' }],
    none: undefined,
    empty: {},
    nan: Number.NaN,
  };
  expect(indentedJson(value)).toBe(JSON.stringify(value, undefined, 2));
});

it('indents a long number without rounding it', () => {
  expect(indentedJson(parseExact('{"id":12345678901234567891}'))).toBe('{\n  "id": 12345678901234567891\n}');
});
