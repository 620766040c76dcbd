import { Injectable } from '@nestjs/common';
import { Metadata, type Server, type ServerDuplexStream } from '@grpc/grpc-js';
import { type Operation, operationList, type OperationName, operations, TurnlogError } from '#contracts';
import { CallRecorder, Gateway } from '#service';
import { bearerKey } from '../auth/credentials.js';
import { Config } from '../config/config.js';
import { requestIdOf } from '../monitoring/call-monitor.js';
import { methodOf, serviceName } from './descriptors.js';
import type { Fields } from './message-mapping.js';
import { type MethodCodec, methodCodec } from './method-codec.js';
import { RequestStream } from './request-stream.js';
import { sendItems } from './send-items.js';
import { shuttingDown, statusOf } from './status.js';

type Call = ServerDuplexStream<Buffer, Buffer>;

const asIs = (bytes: Buffer): Buffer => bytes;

/** A method for each row of the table of operations. */
@Injectable()
export class OperationMethods {
  constructor(
    private readonly gateway: Gateway,
    private readonly recorder: CallRecorder,
    private readonly config: Config,
  ) {}

  /**
   * All four kinds of call are the same on the wire. Each is served as a stream of bytes, since grpc-js would
   * read and parse a unary request before its caller was authorized.
   */
  addTo(server: Server, closing: AbortSignal): void {
    for (const [name] of operationList) {
      const method = methodOf(name);
      if (!method) continue;
      const codec = methodCodec(name, method, this.config.limits);
      const handler = (call: Call): void => void this.serve(name, codec, call, closing);
      server.register(`/${serviceName}/${method.name}`, handler, asIs, asIs, 'bidi');
    }
  }

  private async serve(
    name: OperationName,
    codec: MethodCodec,
    call: Call,
    closing: AbortSignal,
  ): Promise<void> {
    const { streams, takesLines }: Operation = operations[name];
    const header = (key: string): string | undefined => call.metadata.get(key)[0] as string | undefined;
    const origin = {
      transport: 'grpc',
      requestId: requestIdOf(header('x-request-id')),
      traceparent: header('traceparent'),
    } as const;
    const credentials = {
      key: bearerKey(header('authorization')),
      host: call.getHost(),
      origin: header('origin'),
    };
    const trailers = new Metadata();
    trailers.set('x-request-id', origin.requestId);

    // grpc-js emits "cancelled" after every call. An abort costs a stack trace, so `finally` removes the listener.
    const cancellation = new AbortController();
    const { signal } = cancellation;
    const cancel = (): void => cancellation.abort();
    call.once('cancelled', cancel);

    const request = new RequestStream(call, codec);
    try {
      const readFields = (): Promise<Fields> => (takesLines ? request.first() : request.only());
      const context = { ...origin, credentials, signal, lines: takesLines && request.lines() };
      const answer: unknown = await this.gateway.call(name, readFields, context);
      if (streams) {
        // Tells a client that follows events, and has none to read yet, that its call was accepted.
        if (streams === 'events') call.sendMetadata(new Metadata());
        const isUpload = takesLines === true;
        await sendItems(call, answer as AsyncIterable<unknown>, { codec, signal, isUpload });
        // An OK status would tell the client that it has seen every event.
        if (streams === 'events' && closing.aborted) throw shuttingDown();
      } else call.write(codec.encode(answer));
      call.end(trailers);
    } catch (error) {
      if (signal.aborted) return;
      const known = error instanceof TurnlogError ? error : this.recorder.begin(name, origin).fail(error);
      call.emit('error', statusOf(known, trailers));
    } finally {
      call.off('cancelled', cancel);
    }
  }
}
