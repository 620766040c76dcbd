import { describe, expect, it } from 'vitest';
import type { Format } from '#contracts';
import { convertMessages } from '../index.js';
import {
  assistant,
  chatCalls,
  chatResult,
  messageOf,
  reasoningItem,
  sdkCall,
  sdkResult,
  text,
  toolResult,
  user,
} from '../testing/samples.js';

function convert(from: Format, values: unknown[], to: Format) {
  const messages = values.map((value) => messageOf(from, value));
  return convertMessages(messages, to).map((texts) => texts.map((json) => JSON.parse(json)));
}

describe('reading messages in another format', () => {
  it('makes several messages of one, or none', () => {
    expect(convert('anthropic', [user([toolResult('a'), toolResult('b'), text('And?')])], 'openai')).toEqual([
      [chatResult('a'), chatResult('b'), user('And?')],
    ]);
    expect(convert('openai-responses', [reasoningItem('rs_1')], 'anthropic')).toEqual([[]]);
  });

  it('names the tool of a result after its call', () => {
    expect(convert('openai', [chatCalls('a'), chatResult('a')], 'ai-sdk')).toEqual([
      [assistant([sdkCall('a')])],
      [{ role: 'tool', content: [sdkResult('a')] }],
    ]);
  });

  it('mends nothing in the same format, but gives ModelMessages for a UIMessage', () => {
    expect(convert('openai', [assistant(' '), chatCalls('a.b')], 'openai')).toEqual([
      [assistant(' ')],
      [chatCalls('a.b')],
    ]);
    expect(convert('ai-sdk', [{ id: 'm', role: 'user', parts: [text('Hi')] }], 'ai-sdk')).toEqual([
      [user([text('Hi')])],
    ]);
  });

  it('puts a label in place of an attachment that the format cannot carry', () => {
    const audio = { type: 'input_audio', input_audio: { data: 'UklGRg==', format: 'wav' } };
    expect(convert('openai', [user([audio])], 'anthropic')).toEqual([[user('[audio]')]]);
  });
});
