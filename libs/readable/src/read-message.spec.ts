import { expect, test } from 'vitest';
import { writeJson } from '#contracts';
import { parseExact } from './exact-json.js';
import { readMessage } from './read-message.js';

// test/console/sdk-messages.spec.ts reads what each provider's SDK produces. These are the other shapes that are stored.

test.each<[Record<string, unknown>, string, object[]]>([
  [
    { role: 'assistant', content: 'No.', refusal: null, reasoning_content: 'Hm.' },
    'assistant',
    [{ label: 'reasoning', text: 'Hm.' }, { text: 'No.' }],
  ],
  [
    { role: 'assistant', function_call: { name: 'track', arguments: '{}' } },
    'assistant',
    [{ label: 'call', name: 'track', value: '{}' }],
  ],
  [{ role: 'user', content: [{ type: 'new', id: 1 }] }, 'user', [{ label: 'new', value: { id: 1 } }]],
  [{ role: 'user', content: ['Hi', 7, null] }, 'user', [{ text: 'Hi' }, { value: 7 }]],
  [
    { type: 'shell_call_output', output: [{ stdout: 'ok' }] },
    'tool',
    [{ name: 'shell', value: [{ stdout: 'ok' }] }],
  ],
  [{ role: 'model', parts: [{ text: '', thoughtSignature: 's' }] }, 'model', []],
  [
    { parts: { text: null, function_response: { name: 'track', response: {} } } },
    'user',
    [{ label: 'result', name: 'track', value: {} }],
  ],
  [
    { parts: [{ functionResponse: { response: { type: 'text', value: 'Golf', id: 7, error: {} } } }] },
    'user',
    [{ label: 'result', value: { type: 'text', value: 'Golf', id: 7 } }],
  ],
  [{ finishReason: 'SAFETY' }, 'model', [{ value: { finishReason: 'SAFETY' } }]],
  [
    { role: 'assistant', parts: [{ type: 'tool-call', toolCallId: 'c', state: 'input-streaming' }] },
    'assistant',
    [{ label: 'call', name: 'call' }, { value: { state: 'input-streaming' } }],
  ],
  [
    { role: 'user', content: [{ type: 'file', data: 'file-abc1', mediaType: 'application/pdf' }] },
    'user',
    [{ kind: 'media', address: 'file-abc1' }],
  ],
])('reads %j as its parts', (message, role, parts) => {
  expect(readMessage(message)).toMatchObject({ role, parts });
});

test("a text in Gemini's whole response is edited where it stands", () => {
  const [part] = readMessage({ candidates: [{ content: { role: 'model', parts: [{ text: 'Hi' }] } }] }).parts;
  expect(part).toMatchObject({ path: ['candidates', 0, 'content', 'parts', 0, 'text'] });
});

test('parsing keeps each number that a double would round, and no other', () => {
  const text =
    '{"a":[1234567890123456789,0.1234567890123456789,1e400,{}],"b":"1234567890123456789","c":1700000000000000}';
  expect(writeJson(parseExact(text))).toBe(text);
  expect(parseExact(text)).toMatchObject({ b: '1234567890123456789', c: 1_700_000_000_000_000 });
});
