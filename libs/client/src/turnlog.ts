import {
  invalidField,
  type Operation,
  operationList,
  type OperationName,
  operations,
  pathFields,
} from '#contracts';
import type { ArgumentsByName, Calls, ConversationHandle, ItemByName, ListName } from './calls.js';
import { parseAnswer } from './transport/connection-error.js';
import { numberOf } from './transport/number-of.js';
import { type CallOptions, checkOptions, type TurnlogOptions } from './transport/options.js';
import { follow } from './transport/follow.js';
import { HttpTransport } from './transport/http-transport.js';
import { Sender } from './transport/sender.js';
import type { Transport } from './transport/transport.js';

type Method = (request?: object, options?: CallOptions) => unknown;

/** Gives `Turnlog` the types of the methods that its constructor makes. */
const WithCalls = Object as unknown as new () => Calls;

/**
 * A private field would make the `Turnlog` of the `turnlog` package and that of `turnlog-client` two types, and an
 * app may have both. A public one would show the key when a client is logged.
 */
const senders = new WeakMap<Turnlog, Sender>();

/** Equal for clients with the same server and credentials. A client from the other package equals only itself. */
export function callerOf(turnlog: Turnlog): string {
  if (typeof turnlog?.conversation !== 'function')
    throw invalidField('turnlog', 'must be a client, from new Turnlog() or await openTurnlog().');
  return senders.get(turnlog)?.transport.caller ?? String(numberOf(turnlog));
}

/** A client with one method for each operation of the API. */
export class Turnlog extends WithCalls {
  /** `transport` is for `turnlog/embedded`, and is not a stable interface. */
  constructor(options: TurnlogOptions = {}, transport?: Transport) {
    super();
    checkOptions(options);
    const sender = new Sender(transport ?? new HttpTransport(options), options);
    senders.set(this, sender);
    Object.assign(this, Object.fromEntries(operationList.map(([name]) => [name, methodFor(sender, name)])));
  }

  get url(): string {
    return senders.get(this)!.transport.url;
  }

  /** The operations on one conversation, with its id filled in. Nothing is sent until one is called. */
  conversation(conversationId: string): ConversationHandle {
    const bind =
      (method: Method): Method =>
      (request, options) =>
        method({ ...request, conversationId }, options);
    const methods = operationList
      .filter(([, operation]) => pathFields(operation).includes('conversationId'))
      .map(([name]) => [name, bind(this[name] as Method)]);
    return {
      ...Object.fromEntries(methods),
      conversationId,
      all: (name: ListName, request?: object, options?: CallOptions) =>
        this.all(name, { ...request, conversationId }, options),
    } as ConversationHandle;
  }

  /** Iterates over a whole list, fetching a page at a time. `limit` is the size of a page. */
  async *all<Name extends ListName>(
    name: Name,
    ...[request, options]: ArgumentsByName[Name]
  ): AsyncGenerator<ItemByName[Name], void> {
    const fields = Object.entries(operations[name].response.shape as Record<string, { type: string }>);
    const [list = ''] = fields.find(([, schema]) => schema.type === 'array') ?? [];
    let { cursor } = (request ?? {}) as { cursor?: string };
    do {
      const page = (await (this[name] as Method)({ ...request, cursor }, options)) as Record<string, unknown>;
      yield* page[list] as ItemByName[Name][];
      cursor = page.nextCursor as string | undefined;
    } while (cursor !== undefined);
  }

  /**
   * An operation's answer as the JSON text that the server wrote: one text, or one for each item of a stream.
   * Parsing rounds long numbers and reorders numeric keys, so an archive must be saved from here.
   */
  raw<Name extends OperationName>(
    name: Name,
    ...[request, options]: ArgumentsByName[Name]
  ): AsyncGenerator<string, void> {
    return textsOf(senders.get(this)!, name, request ?? {}, options ?? {});
  }
}

function methodFor(sender: Sender, name: OperationName): Method {
  const { streams }: Operation = operations[name];
  if (!streams) return (request = {}, options = {}) => sender.value(name, request, options);
  return async function* (request = {}, options = {}) {
    for await (const text of textsOf(sender, name, request, options))
      yield parseAnswer(sender.transport.url, text);
  };
}

async function* textsOf(
  sender: Sender,
  name: OperationName,
  request: object,
  options: CallOptions,
): AsyncGenerator<string, void> {
  const { streams }: Operation = operations[name];
  if (streams === 'events') yield* follow(sender, name, request, options);
  else if (streams) yield* await sender.stream(name, request, options);
  else yield await sender.text(name, request, options);
}
