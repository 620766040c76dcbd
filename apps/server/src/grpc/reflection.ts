import { toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import type { Server, ServerDuplexStream } from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { servedFiles } from './descriptors.js';

type Call = ServerDuplexStream<unknown, unknown>;

/** Standard reflection, v1 and v1alpha. It tells only what the published .proto does, and so needs no key. */
export function addReflection(server: Server, closing: AbortSignal): void {
  // The library is given buf's descriptors, since grpcurl refuses those that proto-loader makes.
  const fileDescriptorProtos = servedFiles.map((file) => toBinary(FileDescriptorProtoSchema, file));
  const reflection = new ReflectionService({ files: { fileDescriptorProtos } } as never);

  reflection.addToServer({
    addService(definition, handlers) {
      const serve = handlers.ServerReflectionInfo as (call: Call) => void;
      const ServerReflectionInfo = (call: Call): void => {
        serve(call);
        limitCall(call, closing);
      };
      server.addService(definition, { ServerReflectionInfo });
    },
  });
}

/** Adds backpressure, which the library lacks, and ends the call at shutdown, which an idle client would delay. */
function limitCall(call: Call, closing: AbortSignal): void {
  call.on('data', () => call.writableNeedDrain && call.pause());
  call.on('drain', () => call.resume());
  const end = (): void => void call.removeAllListeners('data').end();
  closing.addEventListener('abort', end);
  call.once('close', () => closing.removeEventListener('abort', end));
}
