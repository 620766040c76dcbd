import { type OperationName, operations } from '#contracts';
import type { ConversationHandle } from '../calls.js';
import type { CallOptions } from '../transport/options.js';

type Method = (request?: object, options?: CallOptions) => Promise<unknown>;

/** Runs in place of a method, which it calls through `send`. */
export type Around = (
  name: OperationName,
  send: Method,
  request?: object,
  options?: CallOptions,
) => Promise<unknown>;

/** A handle whose requests pass through `around`. Streams and `all` do not. */
export function wrapHandle(chat: ConversationHandle, around: Around): ConversationHandle {
  const names = Object.keys(chat).filter(
    (name): name is OperationName => name in operations && !('streams' in operations[name as OperationName]),
  );
  const methods = chat as unknown as Record<OperationName, Method>;
  const wrap =
    (name: OperationName): Method =>
    (request, options) =>
      around(name, methods[name], request, options);
  return { ...chat, ...Object.fromEntries(names.map((name) => [name, wrap(name)])) };
}

/** A handle whose requests have these limits, in place of the client's. */
export function withLimits(chat: ConversationHandle, limits: CallOptions): ConversationHandle {
  const list = chat.all as (name: string, request?: object, options?: CallOptions) => unknown;
  const all: typeof list = (name, request, options) => list(name, request, { ...options, ...limits });
  const limited = wrapHandle(chat, (_name, send, request, options) =>
    send(request, { ...options, ...limits }),
  );
  return { ...limited, all: all as ConversationHandle['all'] };
}
