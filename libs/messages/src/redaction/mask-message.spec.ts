import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Format } from '#contracts';
import { fitsMask, maskMessage, maskText, parseMessage } from '../index.js';
import { messagesIn } from '../testing/arbitraries.js';
import { problemsOf } from '../testing/index.js';
import {
  assistant,
  callItem,
  imageBlock,
  messageOf,
  outputItem,
  reasoningItem,
  render,
  sdkResult,
  text,
  thinking,
  toolUse,
  turnOf,
  user,
} from '../testing/samples.js';

const masked = (format: Format, value: unknown, secret = '5521') =>
  JSON.parse(maskMessage(messageOf(format, value), secret)?.json ?? 'null');

describe('masking a message', () => {
  it('spares the words that make it a message', () => {
    expect(masked('openai', user([text('a user text')]), 'user')).toEqual(user([text('a [redacted] text')]));
    expect(masked('openai', user([text('Hi')]), 'text')).toBeNull();
  });

  it("masks those same words in the app's own data", () => {
    const data = (code: string) => ({ type: code, id: code, role: { [code]: 1 } });
    expect(masked('anthropic', assistant([toolUse('a', data('5521'))]))).toEqual(
      assistant([toolUse('a', data('[redacted]'))]),
    );
    const extras = (code: string) => ({ ...user('Hi'), id: code, status: code, meta: data(code) });
    expect(masked('openai', extras('5521'))).toEqual(extras('[redacted]'));
    const results = (code: string) => ({
      role: 'tool',
      content: [
        sdkResult('a', { type: 'content', value: [text(code)] }),
        sdkResult('b', { type: 'json', value: data(code) }),
      ],
    });
    expect(masked('ai-sdk', results('5521'))).toEqual(results('[redacted]'));
  });

  it('finds a text that is split over parts, or over a key and its value', () => {
    expect(masked('anthropic', assistant(['Code 5', '52', '1 ok'].map(text)))).toEqual(
      assistant(['Code [redacted]', '', ' ok'].map(text)),
    );
    expect(masked('anthropic', assistant([toolUse('a', { pin: 7 })]), '"pin":7')).toEqual(
      assistant([toolUse('a', '{[redacted]}')]),
    );
  });

  it('removes signed thinking that held the text, and keeps thinking that did not', () => {
    const blocks = [thinking('It is 5521.'), { type: 'redacted_thinking', data: 'c2Vh' }, text('Done.')];
    expect(masked('anthropic', assistant(blocks))).toEqual(assistant([text('Done.')]));
    expect(masked('anthropic', assistant([thinking('Hmm.'), text('5521')]))).toEqual(
      assistant([thinking('Hmm.'), text('[redacted]')]),
    );
  });

  it('empties a reasoning item, and prompts then do without it', () => {
    const item = masked('openai-responses', reasoningItem('rs_1', 'It is 5521.'));
    expect(item).toEqual({ type: 'reasoning', summary: [] });
    const turn = turnOf('openai-responses', [item, callItem('a'), outputItem('a')]);
    expect(render('openai-responses', [turn]).messages).toEqual([
      { ...callItem('a'), id: undefined },
      outputItem('a'),
    ]);
  });

  it('removes an attachment whose bytes hold the text', () => {
    const file = { type: 'file', mediaType: 'text/plain', data: btoa('Code 5521') };
    expect(masked('ai-sdk', user([file]))).toEqual(user([text('[redacted]')]));
    expect(masked('anthropic', user([imageBlock('AAAA5521')]))).toEqual(user([text('[redacted]')]));
  });

  it('leaves any message valid, paired as before and without the text', () => {
    const secrets = fc.constantFrom(
      '5521',
      'e',
      'a',
      'text',
      'tool',
      'code is',
      'user',
      'id',
      'words many',
      '"',
      'c2',
    );
    fc.assert(
      fc.property(messagesIn('mixed'), secrets, (message, secret) => {
        const { format, role, calls, results } = message;
        const after = parseMessage(format, (maskMessage(message, secret) ?? message).json);
        // Gemini's calls and an old-style function call are paired by their name, which is masked like any other.
        const goesByName =
          format === 'gemini' ||
          (format === 'openai' && /"function_call"|"role":"function"/.test(message.json));
        const paired = (id: string) => (goesByName ? (maskText(id, secret) ?? id) : id);
        expect(after).toMatchObject({ role, calls: calls.map(paired), results: results.map(paired) });
        expect(fitsMask(after, message), `${after.json} ${message.json}`).toBe(true);
        const prompt = render(format, [{ kind: 'turn', messages: [{ message: after, messageId: 1 }] }]);
        expect(problemsOf(format, prompt)).toEqual([]);
        const couldBeStructure = !/\d{4}| /.test(secret);
        const left = after.json + JSON.stringify(after.passages);
        expect(couldBeStructure || !left.includes(secret), left).toBe(true);
      }),
      { seed: 4, numRuns: 4000 },
    );
  });
});
