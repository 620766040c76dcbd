import { EventEmitter, once } from 'node:events';
import type { Writable } from 'node:stream';
import type { MethodCodec } from './method-codec.js';

const maxUnsentBytes = 64 * 1024;
/** Some clients read nothing until their upload ends. Waiting for them to read would stall both sides. */
const maxUnsentDuringUploadBytes = 64 * 1024 * 1024;

/**
 * Takes the next item only when the reader has room for it. A call's own backpressure will not do: it counts
 * messages, whatever their size.
 */
export async function sendItems(
  call: Writable,
  items: AsyncIterable<unknown>,
  { codec, signal, isUpload }: { codec: Pick<MethodCodec, 'encode'>; signal: AbortSignal; isUpload: boolean },
): Promise<void> {
  const maxBytes = isUpload ? maxUnsentDuringUploadBytes : maxUnsentBytes;
  const writes = new EventEmitter();
  let unsentBytes = 0;
  for await (const item of items) {
    signal.throwIfAborted();
    const message = codec.encode(item);
    unsentBytes += message.length;
    call.write(message, () => {
      unsentBytes -= message.length;
      if (unsentBytes === 0) writes.emit('drain');
    });
    if (unsentBytes > maxBytes) await once(writes, 'drain', { signal });
  }
}
