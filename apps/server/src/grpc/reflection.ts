import { createRequire } from 'node:module';
import { toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import type { MethodDefinition, Server, ServerDuplexStream } from '@grpc/grpc-js';
import type * as Reflection from '@grpc/reflection';
import { servedFiles } from './descriptors.js';

type Call = ServerDuplexStream<unknown, unknown>;
type Method = MethodDefinition<unknown, unknown> & { serve: (call: Call) => void };

/** Standard reflection, v1 and v1alpha. It tells only what the published .proto does, and so needs no key. */
export function addReflection(server: Server, closing: AbortSignal): void {
  let methods: Map<string, Method> | undefined;
  for (const version of ['v1', 'v1alpha']) {
    const path = `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`;
    const method = (): Method => (methods ??= loadMethods()).get(path)!;
    server.register(
      path,
      (call: Call) => {
        method().serve(call);
        limitCall(call, closing);
      },
      (answer) => method().responseSerialize(answer),
      (bytes) => method().requestDeserialize(bytes),
      'bidi',
    );
  }
}

/** The library's methods by their paths. It is slow to set up and only tools call it, so the first call loads it. */
function loadMethods(): Map<string, Method> {
  // With `require`, since grpc-js cannot wait for the function that decodes a request.
  const { ReflectionService } = createRequire(import.meta.url)('@grpc/reflection') as typeof Reflection;
  // The library is given buf's descriptors, since grpcurl refuses those that proto-loader makes.
  const fileDescriptorProtos = servedFiles.map((file) => toBinary(FileDescriptorProtoSchema, file));
  const methods = new Map<string, Method>();
  new ReflectionService({ files: { fileDescriptorProtos } } as never).addToServer({
    addService(definitions, handlers) {
      const definition = definitions.ServerReflectionInfo!;
      methods.set(definition.path, {
        ...definition,
        serve: handlers.ServerReflectionInfo as Method['serve'],
      });
    },
  });
  return methods;
}

/** Adds backpressure, which the library lacks, and ends the call at shutdown, which an idle client would delay. */
function limitCall(call: Call, closing: AbortSignal): void {
  call.on('data', () => call.writableNeedDrain && call.pause());
  call.on('drain', () => call.resume());
  const end = (): void => void call.removeAllListeners('data').end();
  closing.addEventListener('abort', end);
  call.once('close', () => closing.removeEventListener('abort', end));
}
