import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Format, formats } from '#contracts';
import { maskMessage, type Message, parseMessage } from '../index.js';
import { messagesIn } from '../testing/arbitraries.js';
import { problemsOf } from '../testing/index.js';
import { plantedIn, withoutCallIds } from '../testing/planting.js';
import { assistant, callItem, messageOf, render, sdkResult, text, turnOf, user } from '../testing/samples.js';

const marker = 'Zq7xK4';

function masked(format: Format, value: unknown, secret = marker) {
  return JSON.parse(maskMessage(messageOf(format, value), secret)?.json ?? JSON.stringify(value));
}

function isValid(message: Message) {
  const prompt = render(message.format, [{ kind: 'turn', messages: [{ message, messageId: 1 }] }]);
  return problemsOf(message.format, prompt).length === 0;
}

describe('what masking takes for structure', () => {
  it.each(formats)('leaves a marker in no string of a message in %s but its call ids', (format) => {
    const samples = fc.sample(messagesIn(format), { seed: 12, numRuns: 150 });
    const distinct = new Map(samples.map((message) => [message.json, message]));
    const planted = [...distinct.values()].flatMap((message) => plantedIn(message, marker));
    expect(planted.length).toBeGreaterThan(1000);
    for (const message of planted) {
      const after = parseMessage(format, (maskMessage(message, marker) ?? message).json);
      expect(withoutCallIds(JSON.parse(after.json))).not.toContain(marker);
      expect([after.role, after.calls.length, after.results.length], after.json).toEqual([
        message.role,
        message.calls.length,
        message.results.length,
      ]);
      // Planting the marker can itself make a message that its provider refuses.
      expect(isValid(after) || !isValid(message), after.json).toBe(true);
    }
  });

  it("masks a part's id, and the id and name of a UIMessage's data and tools", () => {
    expect(masked('openai', user([{ ...text('Hi'), id: marker }]))).toEqual(
      user([{ ...text('Hi'), id: '[redacted]' }]),
    );
    const reply = (name: string) => ({
      role: 'assistant',
      parts: [
        { type: `data-${name}`, id: name, data: {} },
        { type: `tool-${name}`, toolCallId: 'a', state: 'output-available', input: {}, output: 'ok' },
      ],
    });
    expect(masked('ai-sdk', reply('smith'), 'smith')).toEqual(reply('[redacted]'));
    expect(masked('ai-sdk', reply('smith'), 'tool')).toEqual(reply('smith'));
  });

  it("masks a lower-case word in an app's own fields, whatever they are called", () => {
    const noted = (word: string) => ({
      ...user([{ ...text('Hi'), kind: word, mediaType: word }]),
      type: word,
    });
    expect(masked('openai', noted('smith'), 'smith')).toEqual(noted('[redacted]'));
  });

  it('masks an old-style function name, and prompts still pair the call with its result', () => {
    const name = `call_${marker}`;
    const turn = [
      user('Go.'),
      { ...assistant(null), function_call: { name, arguments: '{}' } },
      { role: 'function', name, content: 'Done.' },
    ].map((value) => masked('openai', value));
    expect(JSON.stringify(turn)).not.toContain(marker);
    for (const format of formats) {
      const prompt = render(format, [turnOf('openai', turn)]);
      expect(problemsOf(format, prompt)).toEqual([]);
      expect(prompt.texts.at(-1)).toContain('Done.');
    }
  });

  it("removes an app's own item id that holds the text, and keeps one that OpenAI issued", () => {
    const { id: _id, ...withoutId } = callItem('a');
    expect(masked('openai-responses', { ...withoutId, id: `fc_${marker}` })).toEqual(withoutId);
    const issued = { ...withoutId, id: `fc_5521${'0af'.repeat(14)}` };
    expect(masked('openai-responses', issued, '5521')).toEqual(issued);
  });

  it('keeps the tags of a file from ai 7, and removes one that holds the text', () => {
    const holding = (part: object) => ({
      role: 'tool',
      content: [sdkResult('a', { type: 'content', value: [part] })],
    });
    const file = (data: object) => holding({ type: 'file', mediaType: 'text/plain', data });
    expect(masked('ai-sdk', file({ type: 'text', text: 'A text' }), 'text')).toEqual(
      file({ type: 'text', text: 'A [redacted]' }),
    );
    for (const data of [
      { type: 'data', data: btoa(marker) },
      { type: 'url', url: `https://example.com/${marker}` },
      { type: 'reference', reference: { openai: marker } },
    ]) {
      expect(masked('ai-sdk', file(data))).toEqual(holding(text('[redacted]')));
    }
  });

  it("keeps the types and ids of a provider's own tools", () => {
    const search = assistant([
      { type: 'server_tool_use', id: 'srvtoolu_search', name: 'web', input: {} },
      { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_search', content: [] },
    ]);
    expect(masked('anthropic', search, 'search')).toEqual(search);
  });
});
