import { expect, it } from 'vitest';
import { invalidField } from '#contracts';
import { statusOf } from './status.js';

it('fits any text in the 8 KiB of trailers that clients take', () => {
  const { details, metadata } = statusOf(invalidField(`x.%\n\ud83d${'語'.repeat(9000)}`, 'is unknown.'));
  expect(metadata.get('turnlog-path')[0]).toMatch(/^x\.%25%0A%EF%BF%BD%E8%AA%9E/);
  expect(JSON.stringify([encodeURI(details), metadata.toHttp2Headers()]).length).toBeLessThan(7000);
});
