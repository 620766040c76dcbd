import { expect } from 'vitest';
import { doCountJob } from '#messages';
import { ThreadPool } from '../../libs/threads/src/thread-pool.js';
import { Vocabulary } from '../../libs/messages/src/tokens/vocabulary.js';

/**
 * How often a server in this process looks a token up during `run`: in all, and at most in one tick of the event loop.
 * The look-ups of a worker thread cannot be seen, so each of its jobs is repeated here, and counts only in the total.
 */
export async function tokenizerWork<Result>(run: () => Promise<Result>) {
  const original = Object.getOwnPropertyDescriptor(Vocabulary.prototype, 'rankOf')!;
  let [total, atOnce, inTick] = [0, 0, 0];
  let isOfThread = false;
  const runOnThread = Object.getOwnPropertyDescriptor(ThreadPool.prototype, 'run')!;
  ThreadPool.prototype.run = async function (call, signal) {
    const output = await runOnThread.value.call(this, call, signal);
    if (call.name !== 'count') return output;
    isOfThread = true;
    const expected = doCountJob(call.input as never);
    isOfThread = false;
    expect(output).toBe(expected);
    return output;
  };
  // A spy would keep the arguments of millions of calls.
  Vocabulary.prototype.rankOf = function (bytes, start, end) {
    total += 1;
    if (!isOfThread) {
      if (inTick === 0) setImmediate(() => (inTick = 0));
      atOnce = Math.max(atOnce, ++inTick);
    }
    return original.value.call(this, bytes, start, end);
  };
  try {
    const result = await run();
    return { result, total, atOnce };
  } finally {
    Object.defineProperty(Vocabulary.prototype, 'rankOf', original);
    Object.defineProperty(ThreadPool.prototype, 'run', runOnThread);
  }
}

const alphabets = {
  words: 'abcdefghijklmnopqrstuvwxyz    ',
  letters: 'abcdefghijklmnopqrstuvwxyz',
  digits: '0123456789',
  chinese: '的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年',
};
let seed = 1;

/** Seeded, and different at each call, so that no cache of counts has seen it. */
export function longText(kind: keyof typeof alphabets, length: number) {
  const alphabet = alphabets[kind];
  const codes = new Uint16Array(Math.floor(length));
  for (let at = 0; at < codes.length; at++) {
    seed = (seed * 48_271) % 0x7fff_ffff;
    codes[at] = alphabet.charCodeAt(seed % alphabet.length);
  }
  return Buffer.from(codes.buffer).toString('utf16le');
}
