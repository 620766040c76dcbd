import type { Finish } from '#contracts';
import type { FinishReason, Part } from './sdk-types.js';

/** `wasInterrupted` says that the model never finished, so the SDK's caller may not be waiting for the save. */
export type SaveReply = (content: readonly Part[], finish: Finish, wasInterrupted?: boolean) => Promise<void>;

/** Text or reasoning, which comes in pieces. */
type TextBlock = Part & { text: string };

const textPiece = /^(text|reasoning)-(?:start|delta|end)$/;
/** Parts that describe the stream, or that a later part repeats whole. Any other part belongs to the reply. */
const notContent = /^(?:stream-start|response-metadata|finish|ping|raw|tool-input-(?:start|delta|end))$/;

export function finishOf({ unified }: FinishReason): Finish {
  if (unified === 'error') return 'error';
  return unified === 'length' || unified === 'content-filter' ? 'stopped' : 'complete';
}

/** Passes the parts on as they come, and saves the reply once, before its end is passed on. */
export function recordStream(
  stream: ReadableStream<Part>,
  signal: AbortSignal | undefined,
  save: SaveReply,
): ReadableStream<Part> {
  const reader = stream.getReader();
  const reply = new StreamedReply();
  let saved: Promise<void> | undefined;

  const end = (finish: Finish, wasInterrupted = false): Promise<void> => {
    signal?.removeEventListener('abort', onAbort);
    return (saved ??= save(reply.content, finish, wasInterrupted));
  };
  /** A failure to save is swallowed, so that the caller gets the error that interrupted the reply. */
  const saveInterrupted = (isOnPurpose: boolean): Promise<void> =>
    end(isOnPurpose ? 'stopped' : 'error', true).catch(() => {});
  const wasStopped = (): boolean =>
    signal?.aborted === true && (signal.reason as Error | undefined)?.name !== 'TimeoutError';
  // After an abort nobody may be reading any more.
  const onAbort = (): void => void saveInterrupted(wasStopped());
  signal?.addEventListener('abort', onAbort);

  return new ReadableStream({
    async pull(controller) {
      const { done, value: part } = await reader.read().catch(async (error: unknown) => {
        await saveInterrupted(wasStopped());
        throw error;
      });
      if (done) {
        await saveInterrupted(false);
        return controller.close();
      }
      if (!saved) reply.add(part);
      if (part.type === 'finish') await end(reply.finishOf(part.finishReason as FinishReason));
      controller.enqueue(part);
    },
    async cancel(reason) {
      await Promise.all([saveInterrupted(true), reader.cancel(reason)]);
    },
  });
}

class StreamedReply {
  readonly content: Part[] = [];
  readonly #open = new Map<string, TextBlock>();
  #hasFailed = false;

  add(part: Part): void {
    const [, textType] = textPiece.exec(part.type) ?? [];
    if (textType) this.#addText(textType, part);
    else if (part.type === 'error') this.#hasFailed = true;
    else if (!notContent.test(part.type)) this.content.push(part);
  }

  /** Providers report a finish even when the stream ended before the model named a reason. */
  finishOf(reason: FinishReason): Finish {
    const wasCut = reason.unified === 'other' && reason.raw === undefined;
    return this.#hasFailed || wasCut ? 'error' : finishOf(reason);
  }

  #addText(type: string, part: Part): void {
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
