import { describe, expect, it } from 'vitest';
import { formats, type Format } from '#contracts';
import { convertMessages, parseMessage, sameMessage } from './index.js';
import {
  assistant,
  chatCall,
  chatCalls,
  chatResult,
  imageBlock,
  messageOf,
  pngBase64,
  reasoningItem,
  text,
  thinking,
  toolResult,
  toolUse,
  user,
} from './testing/samples.js';

const calling = (args: string) => ({ ...assistant(null), tool_calls: [chatCall('a', args)] });
const same = (format: Format, a: unknown, b: unknown) =>
  sameMessage(messageOf(format, a), messageOf(format, b));

describe('a resent message', () => {
  it.each<[Format, unknown, unknown]>([
    ['openai', user('Hi'), { content: [text('Hi')], role: 'user', name: null }],
    ['openai', assistant('Hi'), { ...assistant('Hi'), refusal: null, annotations: [], tool_calls: [] }],
    ['openai', calling('{"a":1,"b":2}'), { ...calling('{ "b": 2, "a": 1 }'), content: '' }],
    ['openai', { ...assistant('Hi'), reasoning_content: 'Hmm.' }, assistant('Hi')],
    ['anthropic', user('Hi'), user([{ ...text('Hi'), cache_control: { type: 'ephemeral' } }])],
    ['anthropic', assistant([thinking('Hmm.'), { ...text('Hi'), citations: null }]), assistant('Hi')],
    [
      'openai-responses',
      { type: 'message', id: 'm', ...assistant([{ type: 'output_text', text: 'Hi' }]) },
      assistant('Hi'),
    ],
    ['ai-sdk', { id: 'm', role: 'assistant', parts: [{ type: 'step-start' }, text('Hi')] }, assistant('Hi')],
  ])('is the stored one in %s: %j and %j', (format, a, b) => {
    expect(same(format, a, b)).toBe(true);
  });

  it.each<[Format, unknown, unknown]>([
    ['openai', user('Hi'), assistant('Hi')],
    ['openai', user('if a:\n  b'), user('if a:\nb')],
    ['openai', { ...user('Hi'), name: 'ada' }, { ...user('Hi'), name: 'bob' }],
    ['openai', calling('{"a":null}'), calling('{}')],
    ['openai', calling('{"id":12345678901234567890}'), calling('{"id":12345678901234567891}')],
    ['openai', chatCalls('a'), chatCalls('b')],
    ['openai', chatResult('a', 'yes'), chatResult('a', 'no')],
    ['openai', user([{ type: 'hologram', n: 1 }]), user([{ type: 'hologram', n: 2 }])],
    ['anthropic', user([imageBlock(pngBase64(1, 1))]), user([imageBlock(pngBase64(2, 2))])],
    ['anthropic', user([toolResult('a')]), user([{ ...toolResult('a'), is_error: true }])],
    ['openai-responses', reasoningItem('rs_1'), reasoningItem('rs_2')],
  ])('is another one in %s: %j and %j', (format, a, b) => {
    expect(same(format, a, b)).toBe(false);
  });

  it.each(formats)('is the stored one after conversion to %s', (format) => {
    const stored = [
      user([text('What is this?'), imageBlock(pngBase64(8, 8))]),
      assistant([toolUse('a', { q: 1 })]),
      user([toolResult('a', '{"ok": true}')]),
      assistant([text('A '), text('cat.')]),
    ].map((value) => messageOf('anthropic', value));
    const resent = convertMessages(stored, format).map(([json]) => parseMessage(format, json!));
    expect(resent.map((message, index) => sameMessage(message, stored[index]!))).not.toContain(false);
  });
});
