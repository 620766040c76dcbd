import { expect, test } from 'vitest';
import { readMessage } from './read-message.js';

const call = { name: 'track', arguments: '{"id":1}' };

test.each([
  [
    { role: 'assistant', content: null, tool_calls: [{ id: 'c', function: call }] },
    'assistant',
    ['call · track {"id":1}'],
  ],
  [
    { role: 'assistant', content: 'No.', refusal: null, reasoning_content: 'Hm.' },
    'assistant',
    ['reasoning Hm.', 'No.'],
  ],
  [
    { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm.', signature: 's' }] },
    'assistant',
    ['thinking Hm.'],
  ],
  [{ type: 'function_call', call_id: 'c', ...call }, 'assistant', ['function_call · track {"id":1}']],
  [{ type: 'function_call_output', call_id: 'c', output: 'Late' }, 'tool', ['function_call_output Late']],
  [{ role: 'user', parts: [{ type: 'step-start' }, { type: 'text', text: 'Hi' }] }, 'user', ['Hi']],
  [{ role: 'user', content: [{ type: 'new', size: 1 }] }, 'user', ['new {\n  "size": 1\n}']],
  [
    {
      role: 'model',
      parts: [
        { text: 'Hm.', thought: true },
        { text: 'So.' },
        { functionCall: { name: 'track', args: {} } },
        { text: '', thoughtSignature: 's' },
      ],
    },
    'model',
    ['thought Hm.', 'So.', 'functionCall · track {}'],
  ],
  [
    { parts: [{ text: null, function_response: { name: 'track', response: {} } }] },
    'user',
    ['function_response · track {}'],
  ],
  [{ candidates: [{ content: { parts: [{ text: 'Hi' }] } }], modelVersion: 'm' }, 'model', ['Hi']],
])('a message of any format reads as its parts: %#', (message, role, parts) => {
  const reading = readMessage(message);
  const shown = reading.parts.map((part) =>
    part.kind === 'text' ? part.text : `${part.label} ${part.text}`,
  );
  expect([reading.role, shown]).toEqual([role, parts]);
});

test('a picture is named, and its data is cut', () => {
  const url = `data:image/png;base64,${'A'.repeat(2_000_000)}`;
  const [part] = readMessage({ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }).parts;
  expect(part?.text).toMatch(/data:image\/png;base64,A+… \(2000022 characters\)/);
});

test("a text in Gemini's whole response is edited where it stands", () => {
  const [part] = readMessage({ candidates: [{ content: { role: 'model', parts: [{ text: 'Hi' }] } }] }).parts;
  expect(part).toMatchObject({ path: ['candidates', 0, 'content', 'parts', 0, 'text'] });
});
