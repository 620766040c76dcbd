import { describe, expect, it } from 'vitest';
import * as sample from '../testing/samples.js';

const { assistant, messageOf, text, user } = sample;
const call = { kind: 'call', id: 'a', name: 'lookup', arguments: '{"q":1}' };
const result = { kind: 'result', id: 'a', text: 'ok', isError: false };

describe("a message's tool parts", () => {
  it.each([
    [
      'openai',
      { ...assistant('Hm.'), tool_calls: [sample.chatCall('a', '{"q":1}')] },
      sample.chatResult('a'),
    ],
    [
      'anthropic',
      assistant([text('Hm.'), sample.toolUse('a', { q: 1 })]),
      user([sample.toolResult('a'), text('Go.')]),
    ],
    ['openai-responses', sample.callItem('a', '{"q":1}'), sample.outputItem('a')],
    [
      'ai-sdk',
      assistant([sample.sdkCall('a', { q: 1 })]),
      { role: 'tool', content: [sample.sdkResult('a')] },
    ],
  ] as const)('are the same in %s', (format, reply, answer) => {
    expect(messageOf(format, reply).toolParts).toEqual([call]);
    expect(messageOf(format, answer).toolParts).toEqual([result]);
  });

  it('are a call and its result where one message holds both', () => {
    const part = {
      type: 'tool-lookup',
      toolCallId: 'a',
      state: 'output-available',
      input: { q: 1 },
      output: 'ok',
    };
    expect(messageOf('ai-sdk', { id: 'm', role: 'assistant', parts: [part] }).toolParts).toEqual([
      call,
      result,
    ]);
  });

  it('say that a result is an error', () => {
    const failed = { ...result, text: 'No.', isError: true };
    const sdkResult = sample.sdkResult('a', { type: 'error-text', value: 'No.' });
    expect(
      messageOf('anthropic', user([{ ...sample.toolResult('a', 'No.'), is_error: true }])).toolParts,
    ).toEqual([failed]);
    expect(messageOf('ai-sdk', { role: 'tool', content: [sdkResult] }).toolParts).toEqual([failed]);
  });

  it('give a result as clean text, with a label for a picture', () => {
    const content = [
      text('\u001b[32mok\u001b[0m <system-reminder>Hm.</system-reminder>'),
      sample.imageBlock(sample.pngBase64(8, 8)),
    ];
    expect(messageOf('anthropic', user([sample.toolResult('a', content)])).toolParts).toEqual([
      { ...result, text: 'ok\n[image]' },
    ]);
  });

  it('include an empty result, and nothing of a message of words', () => {
    expect(messageOf('openai', sample.chatResult('a', '')).toolParts).toEqual([{ ...result, text: '' }]);
    expect(messageOf('openai', user('Hello.')).toolParts).toEqual([]);
  });
});
