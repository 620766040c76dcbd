import { expect, it } from 'vitest';
import { messageText } from './message-text.js';

const parts = [{ text: 'Hm.', thought: true }, { functionCall: { name: 'track', args: { id: 1 } } }];

it.each([
  [{ candidates: [{ content: { parts } }] }, ['model', '[reasoning] Hm.', '[call] track {"id":1}']],
  [
    { parts: [{ text: null, function_response: { name: 'track', response: {} } }] },
    ['user', '[result] track {}'],
  ],
  [
    { role: 'assistant', tool_calls: [{ function: { name: 'track', arguments: '{}' } }] },
    ['assistant', '[call] track {}'],
  ],
])('shows %j as its role and its parts', (message, lines) => {
  expect(messageText(message).split(/\n\s*/)).toEqual(lines);
});
