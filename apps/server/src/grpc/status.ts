import { create, type DescMessage, toBinary } from '@bufbuild/protobuf';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { anyPack, AnySchema } from '@bufbuild/protobuf/wkt';
import {
  Metadata,
  ServerInterceptingCall,
  type ServerInterceptor,
  status,
  type StatusObject,
} from '@grpc/grpc-js';
import { errorTable, type Problem, problemOf, tooManyBytes, TurnlogError } from '#contracts';
import { registry } from './descriptors.js';

/** Many clients accept only 8 KiB of trailers. Each text is in them twice, and percent-encoding can triple one copy. */
const [maxDetailBytes, maxPathBytes] = [1000, 200];

const problemDesc = registry.getMessage('turnlog.v1.Problem') as DescMessage;

/** The problem is in the standard details, and its facts also in plain trailers that need no decoder. */
export function statusOf(error: TurnlogError, metadata = new Metadata()): StatusObject {
  const code = status[errorTable[error.code].grpc];
  const whole = problemOf(error);
  const path = whole.path && truncate(whole.path, maxPathBytes);
  const problem = { ...whole, path, detail: truncate(whole.detail, maxDetailBytes) };
  const trailers = {
    'turnlog-code': problem.code,
    'turnlog-path': path?.replaceAll(/[^ -$&-~]/gu, encodeURIComponent),
    'turnlog-required-tokens': problem.requiredTokens,
    'grpc-retry-pushback-ms': problem.retryAfterMs,
  };
  for (const [name, value] of Object.entries(trailers))
    if (value !== undefined) metadata.set(name, String(value));
  metadata.set('grpc-status-details-bin', rpcStatus(code, problem));
  return { code, details: problem.detail, metadata };
}

/** A google.rpc.Status: its code, its message and one detail. */
function rpcStatus(code: status, problem: Problem): Buffer {
  const detail = toBinary(AnySchema, anyPack(problemDesc, create(problemDesc, problem)));
  const writer = new BinaryWriter();
  writer.tag(1, WireType.Varint).int32(code);
  writer.tag(2, WireType.LengthDelimited).string(problem.detail);
  writer.tag(3, WireType.LengthDelimited).bytes(detail);
  return Buffer.from(writer.finish());
}

/** It also replaces a lone surrogate, on which grpc-js would throw as it encodes the trailers. */
function truncate(text: string, maxBytes: number): string {
  return Buffer.from(text.slice(0, maxBytes)).toString('utf8', 0, maxBytes);
}

/**
 * grpc-js refuses an oversized message from its length alone, by a status of its own that passes no handler or
 * responder. Replacing the method is the one way to give that status the code `too_large`.
 */
export function reportOversizedRequests(maxBytes: number): ServerInterceptor {
  return (_method, call) => {
    const sendStatus = call.sendStatus.bind(call);
    call.sendStatus = (sent) => {
      const isOversized = sent.code === status.RESOURCE_EXHAUSTED && !sent.metadata;
      sendStatus(isOversized ? statusOf(tooManyBytes('request', maxBytes)) : sent);
    };
    return new ServerInterceptingCall(call);
  };
}

export function shuttingDown(): TurnlogError {
  return new TurnlogError('store_unavailable', 'This instance is shutting down. Call again to resume.');
}
