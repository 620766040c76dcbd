import { expect, it } from 'vitest';
import { ReasonMask } from './reason-mask.js';

it.each<[string, string[], string]>([
  [
    'Ticket 88: user shared the code kumquat',
    ['The gate code is kumquat.'],
    'Ticket 88: user shared the [redacted]',
  ],
  ['Said "the gate code is kumquat", sadly.', ['The gate code is kumquat.'], 'Said [redacted], sadly.'],
  ['KUMQUATS, again', ['I like a kumquat'], '[redacted], again'],
  ['Names Zoe', ['Ask Zoë'], 'Names [redacted]'],
  ['PAN 4111111111111111 leaked', ['It is 4111-1111-1111-1111'], 'PAN [redacted] leaked'],
  ['PAN ending 4242', ['It is 4000000000004242'], 'PAN ending [redacted]'],
  ['Remove ann@example.org now', ['mail me: ann@example.org'], 'Remove [redacted] now'],
  ['Pasted p@$$w0rd!! here', ['use p@$$w0rd!!'], 'Pasted [redacted] here'],
  ['Pasted #$%& here', ['use #$%&'], 'Pasted [redacted] here'],
  ['Confessed: it was me', ['Yes, it was me.'], 'Confessed: [redacted]'],
  ['Leaked kumquat', ['The code is kum', 'quat.'], 'Leaked [redacted]'],
  ['删除北京', ['{"city":"\\u5317\\u4eac"}'], '删除[redacted]'],
  ['김철수가 요청', ['저는 김철수입니다'], '[redacted] 요청'],
  ['Удалить Иванов', ['Я ИВАНОВ'], 'Удалить [redacted]'],
  [
    'The user asked for a test of it.',
    ['The latest is for a friend of mine.'],
    'The user asked for a test of it.',
  ],
  ['Redacted on request', ['The code is [redacted].'], 'Redacted on request'],
])('masks %j after %j', (reason, erased, masked) => {
  const mask = new ReasonMask(reason);
  for (const text of erased) mask.compareWith(text);
  expect(mask.masked).toBe(masked);
});
