import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ListBytes } from './list-bytes.js';

it('gives the bytes of each list, whatever lists came before it', () => {
  const text = fc.constantFrom(
    '',
    'a',
    'é',
    '🐝',
    '\ud800',
    'x'.repeat(1365),
    '語'.repeat(1365),
    'y'.repeat(9000),
  );
  const changes = fc.array(fc.tuple(fc.nat(8), fc.array(text, { maxLength: 4 })));
  const property = fc.property(changes, (all) => {
    const bytes = new ListBytes<string>('utf8', 0x0a);
    let list: string[] = [];
    for (const [kept, added] of all) {
      list = [...list.slice(0, kept), ...added];
      const expected = Buffer.from(list.map((own) => `${own}\n`).join(''));
      expect(bytes.of(list, (own) => own).equals(expected)).toBe(true);
    }
  });
  fc.assert(property, { seed: 1 });
});
