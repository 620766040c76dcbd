import { expect, it } from 'vitest';
import { countAlreadyStored } from './fingerprint.js';

const said = (text: string, masked = false) => ({ role: 'user', key: text, text, endsTurn: false, masked });

it.each(['[redacted]', '[█acted]', '███'])(
  'knows a retry of a message in which %s stands for a text',
  (mark) => {
    const stored = [said(`Call ${mark} today.`, true)];
    expect(countAlreadyStored(stored, [said('Call Ana today.')])).toBe(1);
    expect(countAlreadyStored(stored, [said('Call Ana tomorrow.')])).toBe(0);
  },
);
