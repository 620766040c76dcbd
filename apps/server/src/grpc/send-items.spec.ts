import { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { sendItems } from './send-items.js';

it('takes no second large item until the reader has the first', async () => {
  const unsent: (() => void)[] = [];
  const call = new Writable({
    objectMode: true,
    write: (_message, _encoding, sent) => void unsent.push(sent),
  });
  let taken = 0;
  async function* items() {
    while (taken < 3) yield ++taken;
  }
  const codec = { encode: () => Buffer.alloc(2_000_000) };
  const sending = sendItems(call, items(), { codec, signal: new AbortController().signal, isUpload: false });

  for (const count of [1, 2, 3]) {
    await setImmediate();
    expect(taken).toBe(count);
    unsent.shift()!();
  }
  await sending;
});
