import type { Readable } from 'node:stream';
import { invalidField } from '#contracts';
import type { Fields } from './message-mapping.js';
import type { MethodCodec } from './method-codec.js';

type Decoded = ReturnType<MethodCodec['decode']>;

/** The messages of a request, read no faster than they are taken. */
export class RequestStream {
  private readonly messages: AsyncIterator<Buffer>;
  private firstMessage: Decoded | undefined;

  constructor(
    call: Readable,
    private readonly codec: MethodCodec,
  ) {
    // The stream must outlive this iterator, because the answer is written to it.
    this.messages = call.iterator({ destroyOnReturn: false });
  }

  /** The fields of a request that is one message. */
  async only(): Promise<Fields> {
    const message = await this.next();
    if (message && !(await this.next())) return message.fields;
    throw invalidField('request', 'expected exactly one message.');
  }

  /** The fields of a request that takes lines. They come with its first line. */
  async first(): Promise<Fields> {
    this.firstMessage = await this.next();
    return this.firstMessage?.fields ?? {};
  }

  async *lines(): AsyncGenerator<string> {
    for (let message = this.firstMessage; message; message = await this.next()) yield message.line;
  }

  private async next(): Promise<Decoded | undefined> {
    const next = await this.messages.next();
    return next.done ? undefined : this.codec.decode(next.value);
  }
}
