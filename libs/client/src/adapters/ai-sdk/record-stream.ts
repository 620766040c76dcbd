import type { Finish } from '#contracts';
import type { Content, Generated, StreamPart } from './sdk-types.js';

/** `brokeOff` says that the model never finished, so the caller may not be waiting for this. */
export type Save = (content: readonly Content[], finish: Finish, brokeOff?: boolean) => Promise<void>;

type Written = Extract<Content, { type: 'text' | 'reasoning' }>;

export function finishOf({ unified }: Generated['finishReason']): Finish {
  if (unified === 'error') return 'error';
  return unified === 'length' || unified === 'content-filter' ? 'stopped' : 'complete';
}

/** Passes the parts on as they come, and saves the reply once, before its end is passed on. */
export function recordStream(
  stream: ReadableStream<StreamPart>,
  signal: AbortSignal | undefined,
  save: Save,
): ReadableStream<StreamPart> {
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
      if (part.type === 'finish') await end(reply.finishOf(part.finishReason));
      controller.enqueue(part);
    },
    async cancel(reason) {
      await Promise.all([breakOff(true), reader.cancel(reason)]);
    },
  });
}

class StreamedReply {
  readonly content: Content[] = [];
  readonly #open = new Map<string, Written>();
  #hasFailed = false;

  add(part: StreamPart): void {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        return this.#write('text', part);
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        return this.#write('reasoning', part);
      case 'tool-call':
      case 'tool-result':
      case 'tool-approval-request':
      case 'file':
        return void this.content.push(part);
      default:
        this.#hasFailed ||= part.type === 'error';
    }
  }

  /** Providers report a finish even when the stream ended before the model named a reason. */
  finishOf(reason: Generated['finishReason']): Finish {
    const wasCut = reason.unified === 'other' && reason.raw === undefined;
    return this.#hasFailed || wasCut ? 'error' : finishOf(reason);
  }

  #write(
    type: Written['type'],
    part: Extract<StreamPart, { type: `${Written['type']}-${string}` }> & { delta?: string },
  ): void {
    const key = `${type} ${part.id}`;
    let block = this.#open.get(key);
    if (!block) {
      block = { type, text: '' } as Written;
      this.#open.set(key, block);
      this.content.push(block);
    }
    block.text += part.delta ?? '';
    block.providerMetadata = part.providerMetadata ?? block.providerMetadata;
    if (part.type.endsWith('-end')) this.#open.delete(key);
  }
}
