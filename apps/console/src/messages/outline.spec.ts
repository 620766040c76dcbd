import { expect, test } from 'vitest';
import { parseExact } from '#readable';
import { jsonOf, outlineOf } from './outline.js';

test.each([
  [
    '{"id":-1234567890123456789,"as":"12","none":null,"empty":""}',
    'id: -1234567890123456789\nas: "12"\nnone: null\nempty: ""',
  ],
  ['{"content":[{"text":"{\\"port\\":\\"\\\\u5317\\"}"}]}', 'content:\n  - text:\n      port: 北'],
  ['{"cut off":"\\u5317\\u6d77 C:\\\\u1234', '{"cut off":"北海 C:\\u1234'],
  ['print("\\u5317")', 'print("\\u5317")'],
  ['Found: {"port": "\\u5317", "end": "\\n\\\\u5317"}', 'Found: {"port": "北", "end": "\\n\\\\u5317"}'],
  ['"C:\\new" is the folder', '"C:\\new" is the folder'],
  ['"\\u5317\\n海"', '"北\n海"'],
  [
    '{"version":1.10,"price":19.90 ,"size":1E3,"share":0.5}',
    'version: 1.10\nprice: 19.90\nsize: 1E3\nshare: 0.5',
  ],
  ['\u001b[31mfailed\u001b[0m', 'failed'],
  ['See ![chart](data:image/png;base64,AAAA).', 'See ![chart]([image/png, 3 bytes]).'],
  [`${'a'.repeat(500)} and then words`, `${'a'.repeat(500)} and then words`],
])('the result %j reads without escapes or base64', (sent, text) => {
  expect(outlineOf(sent).text).toBe(text);
});

test('JSON of any depth inside a string is shown as far as it can be read', () => {
  const deep = `${'['.repeat(5000)}1234567890123456789${']'.repeat(5000)}`;
  expect(outlineOf(deep).text).toMatch(/^(- )+\(nested too deep; see the JSON\)$/);
});

test('JSON keeps long numbers, and cuts base64 unless it must be whole', () => {
  const url = `data:image/png;base64,${'A'.repeat(2_000_000)}`;
  const value = parseExact(`{"ids":[1234567890123456789],"url":"${url}"}`);
  expect(jsonOf(value)).toMatch(
    /^{\n {2}"ids": \[\n {4}1234567890123456789\n {2}],\n.+A… \(2,000,022 characters\)"\n}$/,
  );
  expect(jsonOf(value, { whole: true })).toContain(url);
});
