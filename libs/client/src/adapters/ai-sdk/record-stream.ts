import type { Finish } from '#contracts';
import type { FinishReason, Part } from './sdk-types.js';

/** `brokeOff` says that the model never finished, so the caller may not be waiting for this. */
export type Save = (content: readonly Part[], finish: Finish, brokeOff?: boolean) => Promise<void>;

/** Text or reasoning, which comes in pieces. */
type Written = Part & { text: string };

const writtenPiece = /^(text|reasoning)-(?:start|delta|end)$/;
/** Parts that tell of the stream, or that a later part repeats whole. Any other part belongs to the reply. */
const notContent = /^(?:stream-start|response-metadata|finish|ping|raw|tool-input-(?:start|delta|end))$/;

export function finishOf({ unified }: FinishReason): Finish {
  if (unified === 'error') return 'error';
  return unified === 'length' || unified === 'content-filter' ? 'stopped' : 'complete';
}

/** Passes the parts on as they come, and saves the reply once, before its end is passed on. */
export function recordStream(
  stream: ReadableStream<Part>,
  signal: AbortSignal | undefined,
  save: Save,
): ReadableStream<Part> {
  const reader = stream.getReader();
  const reply = new StreamedReply();
  let saved: Promise<void> | undefined;

  const end = (finish: Finish, brokeOff = false): Promise<void> => {
    signal?.removeEventListener('abort', onAbort);
    return (saved ??= save(reply.content, finish, brokeOff));
  };
  /** The caller must hear why the reply broke off, even if its beginning cannot be saved. */
  const breakOff = (isWanted: boolean): Promise<void> =>
    end(isWanted ? 'stopped' : 'error', true).catch(() => {});
  const wasStopped = (): boolean =>
    signal?.aborted === true && (signal.reason as Error | undefined)?.name !== 'TimeoutError';
  // After an abort nobody may be reading any more.
  const onAbort = (): void => void breakOff(wasStopped());
  signal?.addEventListener('abort', onAbort);

  return new ReadableStream({
    async pull(controller) {
      const { done, value: part } = await reader.read().catch(async (error: unknown) => {
        await breakOff(wasStopped());
        throw error;
      });
      if (done) {
        await breakOff(false);
        return controller.close();
      }
      if (!saved) reply.add(part);
      if (part.type === 'finish') await end(reply.finishOf(part.finishReason as FinishReason));
      controller.enqueue(part);
    },
    async cancel(reason) {
      await Promise.all([breakOff(true), reader.cancel(reason)]);
    },
  });
}

class StreamedReply {
  readonly content: Part[] = [];
  readonly #open = new Map<string, Written>();
  #hasFailed = false;

  add(part: Part): void {
    const [, written] = writtenPiece.exec(part.type) ?? [];
    if (written) this.#write(written, part);
    else if (part.type === 'error') this.#hasFailed = true;
    else if (!notContent.test(part.type)) this.content.push(part);
  }

  /** Providers report a finish even when the stream ended before the model named a reason. */
  finishOf(reason: FinishReason): Finish {
    const wasCut = reason.unified === 'other' && reason.raw === undefined;
    return this.#hasFailed || wasCut ? 'error' : finishOf(reason);
  }

  #write(type: string, part: Part): void {
    const key = `${type} ${String(part.id)}`;
    let block = this.#open.get(key);
    if (!block) {
      block = { type, text: '' };
      this.#open.set(key, block);
      this.content.push(block);
    }
    if (typeof part.delta === 'string') block.text += part.delta;
    block.providerMetadata = part.providerMetadata ?? block.providerMetadata;
    if (part.type.endsWith('-end')) this.#open.delete(key);
  }
}
