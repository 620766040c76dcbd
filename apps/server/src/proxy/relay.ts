import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { hasErrorCode } from '#contracts';
import { objectOf, parseJson } from '#messages';
import type { ReplyReader } from '../providers/provider.js';
import type { Reply } from './history/record-reply.js';
import { replyInterrupted, type UpstreamAnswer, UpstreamError } from './upstream.js';

/** Each event wraps a token in some hundred bytes, so a stream may be this many times larger than a plain answer. */
const streamSizeFactor = 8;
const eventEnds = ['\n\n', '\n\r\n', '\r\r'];

export interface RelayOptions {
  readonly reader: ReplyReader;
  readonly record: (reply: Reply) => Promise<void>;
  /** Aborts when the app disconnects. */
  readonly signal: AbortSignal;
  readonly maxBytes: number;
}

/** Passes an answer on unchanged, and records its reply before the app can tell that the reply has ended. */
export class Relay {
  private recording: Promise<void> | undefined;

  constructor(
    private readonly answer: UpstreamAnswer,
    private readonly response: ServerResponse,
    private readonly options: RelayOptions,
  ) {}

  /** Whether the upstream gave a reply, and not an error. */
  async run(): Promise<boolean> {
    const { status, headers } = this.answer;
    if (status < 300 && headers['content-type']?.includes('text/event-stream')) await this.relayStream();
    else await this.relayWhole();
    return this.hasArrived;
  }

  private get hasArrived(): boolean {
    const { progress } = this.options.reader;
    return progress === 'finished' || progress === 'closed';
  }

  private async relayWhole(): Promise<void> {
    const { status, headers } = this.answer;
    const chunks: Buffer[] = [];
    for await (const chunk of this.chunksUpTo(this.options.maxBytes)) chunks.push(chunk);
    const body = Buffer.concat(chunks);
    if (status < 300) {
      const answer = objectOf(parseJson(body.toString()));
      this.options.reader.readWhole(answer);
      if (!this.hasArrived && !answer.error) throw notAReply();
      await this.recordOnce();
    }
    this.response.writeHead(status, { ...headers, 'content-length': body.length }).end(body);
  }

  private async relayStream(): Promise<void> {
    const { reader, signal, maxBytes } = this.options;
    const isOver = (): boolean => reader.progress === 'closed' || reader.progress === 'failed';
    const parser = createParser({ onEvent: ({ data }) => isOver() || reader.readEvent(data) });
    const decoder = new StringDecoder();
    this.response.writeHead(this.answer.status, { ...this.answer.headers, 'x-accel-buffering': 'no' });
    this.response.flushHeaders();

    // An app may stop reading at the finish reason, so events from there on are held back until the reply is stored.
    const unsent: Buffer[] = [];
    try {
      for await (const chunk of this.chunksUpTo(maxBytes * streamSizeFactor)) {
        parser.feed(decoder.write(chunk));
        unsent.push(chunk);
        if (isOver()) await this.recordOnce();
        if (reader.progress === 'finished' || !(chunk.includes('\n') || chunk.includes('\r'))) continue;
        if (!this.response.write(takeWholeEvents(unsent))) await once(this.response, 'drain', { signal });
      }
      // Some servers leave out the blank line after their last event.
      parser.feed('\n\n');
      if (reader.progress === 'open') throw replyInterrupted();
    } catch (error) {
      await this.recordOnce();
      // What is lost after the finish reason is only the usage.
      if (reader.progress === 'open' || signal.aborted) throw error;
    }
    await this.recordOnce();
    this.response.end(Buffer.concat(unsent));
  }

  private recordOnce(): Promise<void> {
    return (this.recording ??= this.record());
  }

  private async record(): Promise<void> {
    const { reader, record, signal } = this.options;
    const { hasArrived } = this;
    const { messages, model, id, reasoningTokens } = reader;
    const cutOff = signal.aborted && reader.progress === 'open' ? 'stopped' : 'error';
    if (messages.length === 0) return;
    const finish = hasArrived ? reader.finish : cutOff;
    await record({ messages, model, id, reasoningTokens, hasArrived, finish }).catch((error: unknown) => {
      // An invalid reply is the upstream's fault, and must not be reported as an error in the app's request.
      throw hasErrorCode(error, 'invalid_request') ? notAReply() : error;
    });
  }

  private async *chunksUpTo(maxBytes: number): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of this.answer.body) {
      if ((bytes += chunk.length) > maxBytes) {
        throw new UpstreamError(`The upstream's answer is over ${maxBytes} bytes.`);
      }
      yield chunk;
    }
  }
}

/** Half an event is no use to the app, and would garble the error event that may have to follow it. */
function takeWholeEvents(unsent: Buffer[]): Buffer {
  const bytes = Buffer.concat(unsent.splice(0));
  const ends = eventEnds.map((mark) => {
    const at = bytes.lastIndexOf(mark);
    return at < 0 ? 0 : at + mark.length;
  });
  const end = Math.max(...ends);
  unsent.push(bytes.subarray(end));
  return bytes.subarray(0, end);
}

function notAReply(): UpstreamError {
  return new UpstreamError("The upstream's answer is not a reply in this API's format.");
}
