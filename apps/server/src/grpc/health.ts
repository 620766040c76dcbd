import { setTimeout as sleep } from 'node:timers/promises';
import { type DescMethod, fromBinary, fromJson, type JsonValue, toBinary } from '@bufbuild/protobuf';
import {
  type handleServerStreamingCall,
  type handleUnaryCall,
  type MethodDefinition,
  type Server,
  type ServerWritableStream,
  status,
} from '@grpc/grpc-js';
import type { Readiness } from '../lifecycle/readiness.js';
import { healthService, serviceName } from './descriptors.js';

const watchMs = 500;

type Request = { service: string };
type Health = { status: 'SERVING' | 'NOT_SERVING' | 'SERVICE_UNKNOWN' };

/** The standard health service. It asks `Readiness` each time, as /health/ready does, and needs no key. */
export function addHealth(server: Server, readiness: Readiness, closing: AbortSignal): void {
  // The empty name stands for the whole server.
  const names = ['', serviceName];
  const healthOf = async (name: string): Promise<Health> => {
    if (!names.includes(name)) return { status: 'SERVICE_UNKNOWN' };
    return readiness.check().then(
      () => ({ status: 'SERVING' }),
      () => ({ status: 'NOT_SERVING' }),
    );
  };

  const check: handleUnaryCall<Request, Health> = ({ request }, answer) => {
    if (names.includes(request.service))
      void healthOf(request.service).then((health) => answer(null, health));
    else answer({ code: status.NOT_FOUND, details: `Ask for "" or "${serviceName}".` });
  };

  const list: handleUnaryCall<object, object> = (_call, answer) => {
    void healthOf('').then((health) =>
      answer(null, { statuses: Object.fromEntries(names.map((name) => [name, health])) }),
    );
  };

  const report = async (call: ServerWritableStream<Request, Health>): Promise<void> => {
    let last: Health | undefined;
    while (!call.cancelled) {
      const isLast = closing.aborted;
      const health = await healthOf(call.request.service);
      if (health.status !== last?.status) call.write((last = health));
      if (isLast) return void call.end();
      await sleep(watchMs, undefined, { signal: closing }).catch(() => undefined);
    }
  };
  const watch: handleServerStreamingCall<Request, Health> = (call) => void report(call);

  const methods = healthService.methods.map((method) => [method.localName, definitionOf(method)]);
  server.addService(Object.fromEntries(methods), { check, list, watch });
}

/** grpc-health-check has the same definitions, but loads protobufjs to parse them from a .proto. */
function definitionOf({
  name,
  methodKind,
  input,
  output,
}: DescMethod): Partial<MethodDefinition<object, JsonValue>> {
  return {
    path: `/${healthService.typeName}/${name}`,
    requestStream: false,
    responseStream: methodKind === 'server_streaming',
    requestDeserialize: (bytes) => fromBinary(input, bytes),
    responseSerialize: (answer) => Buffer.from(toBinary(output, fromJson(output, answer))),
  };
}
