import { expect, it } from 'vitest';
import { holdsPhrase } from './phrases.js';

it('finds a phrase whatever its case, spacing and quotation marks, and no other words', () => {
  expect(holdsPhrase('The Customer’s\n“refund” is approved.', 'customer\'s "REFUND"  is')).toBe(true);
  expect(holdsPhrase('The customers refund', "customer's refund")).toBe(false);
});
