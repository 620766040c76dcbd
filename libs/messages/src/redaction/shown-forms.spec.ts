import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cleanText } from '../content/clean-passages.js';
import {
  fitsMask,
  maskJson,
  maskMessage,
  maskText,
  Pattern,
  spokenChars,
  textsLikeMasked,
} from '../index.js';
import { assistant, messageOf, text, user } from '../testing/samples.js';

const address = 'ada@example.com';
const coloured = '\u001b[01;31m\u001b[Kada\u001b[m\u001b[K@example.com';

describe('masking a text that only a prompt shows whole', () => {
  it.each([
    [address, coloured, '\u001b[01;31m\u001b[K[redacted]'],
    [address, 'ada@\u001b]8;;x\u0007example.com\u001b[m', '[redacted]\u001b[m'],
    [address, 'ada<think>Or eve?</think>@example.com', '[redacted]'],
    [address, 'ada<system-reminder>Be brief.</system-reminder>@example.com', '[redacted]'],
    [address, '**ada**@example.com', '**[redacted]'],
    [address, 'a\u001b[mda<think>Hm.</think>@**example**.com', '[redacted]'],
    [
      address,
      `${address} <think>${address}</think> ada**@example.com`,
      '[redacted] <think>[redacted]</think> [redacted]',
    ],
    ['Ada Lovelace', '**Ada** \r\n\t**Lovelace**', '**[redacted]**'],
    ['Ada Lovelace', 'cat Ada\\ Lovelace.txt', 'cat [redacted].txt'],
    ['key\nbody', 'key\r\nbody\r\n', '[redacted]\r\n'],
  ])('finds %j in %j', (sought, stored, masked) => {
    expect(maskText(`To ${stored}, now`, sought)).toBe(`To ${masked}, now`);
  });

  it('does so with a loose pattern too', () => {
    expect(maskText('41\u001b[m11-1111', new Pattern('4111 1111', { loose: true }))).toBe('[redacted]');
  });

  it.each(['ada<b>x</b>@example.com', 'ada*@example.com', 'ada @example.com', 'ada<think>@example.com'])(
    'leaves %j, which no prompt shows so',
    (stored) => expect(maskText(stored, address)).toBeUndefined(),
  );

  it('reaches nested JSON and text that is split over parts', () => {
    const nested = (stdout: string) => JSON.stringify([JSON.stringify({ stdout })]);
    expect(maskJson(nested('ada\u001b[m@example.com'), address)).toBe(nested('[redacted]'));
    const split = messageOf('anthropic', assistant([text('ada<think>Hm'), text('.</think>@example.com!')]));
    expect(JSON.parse(maskMessage(split, address)!.json)).toEqual(assistant([text('[redacted]'), text('!')]));
  });

  it('is not misled by a tag in another string', () => {
    const json = (second: string) => JSON.stringify(['\n<think>', second]);
    expect(maskJson(json('ada<think>Hm.</think>@example.com'), address)).toBe(json('[redacted]'));
  });

  it('leaves a mask by which a resent or edited copy is known', () => {
    const original = messageOf('openai', user(`Please write to ${coloured} about the invoice.`));
    const masked = maskMessage(original, address)!;
    expect(fitsMask(masked, original)).toBe(true);
    const edited = messageOf('openai', user(`Do write to ${coloured} about the bill.`));
    expect(textsLikeMasked(masked, spokenChars(original)!, edited)).toEqual([
      'ada\u001b[m\u001b[K@example.com',
    ]);
  });

  it('never leaves the text in a clean text', () => {
    const tags = ['think', 'thinking', 'system-reminder'].flatMap((tag) => [`<${tag}>`, `</${tag}>`]);
    const piece = fc.constantFrom('x', 'y', 'x', 'y', ' ', '\n', '"', '**', '\u001b[m', '\u001b', ...tags);
    const stored = fc.array(piece, { maxLength: 16, size: 'max' }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(stored, stored, fc.constantFrom('xy', 'x y', 'xyx'), (first, second, sought) => {
        const json = JSON.stringify([first, second]);
        for (const left of JSON.parse(maskJson(json, sought) ?? json) as string[])
          for (const role of ['system', 'assistant', 'tool'] as const)
            expect(cleanText(left, role).replaceAll('**', '').replaceAll(/\s+/g, ' ')).not.toContain(sought);
      }),
      { seed: 7, numRuns: 3000 },
    );
  });

  it('masks a huge text of them', () => {
    const line = 'a\u001b[m <think>.</think>**b\n';
    expect(maskText(line.repeat(50_000), 'a b')).toBe('[redacted]\n'.repeat(50_000));
  });
});
