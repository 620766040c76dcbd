import { expect, it } from 'vitest';
import type { MessageEntry } from '#conversation';
import { parseMessage } from '#messages';
import { SourceReader } from './source-reader.js';

function sourcesOf(contents: [role: string, ...parts: object[]][]) {
  const reader = new SourceReader({ head: { tag: '000000000001' } });
  for (const [messageId, [role, ...parts]] of contents.entries()) {
    const message = parseMessage('gemini', JSON.stringify({ role, parts }));
    reader.read({ turn: 1, entry: { messageId, sentAt: 0 } as MessageEntry, message });
  }
  return reader.sources;
}

it('reads the chunks of a streamed reply as one text', () => {
  const { passages } = sourcesOf([
    ['user', { text: 'Which?' }],
    ['model', { text: 'Use Post' }],
    ['model', { text: 'greSQL' }],
    ['model', { text: ' ' }],
    ['model', { text: '16.' }],
  ]);
  expect(passages.map(({ text }) => text)).toEqual(['Which?', 'Use PostgreSQL 16.']);
});

it('gives calls of one tool in several chunks their responses in order', () => {
  const call = (suite: string) => ({ functionCall: { name: 'test', args: { suite } } });
  const response = (output: string) => ({ functionResponse: { name: 'test', response: { output } } });
  const { calls } = sourcesOf([
    ['model', call('a')],
    ['model', call('b')],
    ['user', response('a failed'), response('b passed')],
  ]);
  expect(calls.map((one) => [one.arguments, one.result?.text])).toEqual([
    ['{"suite":"a"}', 'a failed'],
    ['{"suite":"b"}', 'b passed'],
  ]);
});
