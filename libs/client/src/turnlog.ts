import {
  invalidField,
  type Operation,
  operationList,
  type OperationName,
  operations,
  pathFields,
} from '#contracts';
import type { Arguments, CallOptions, Calls, ConversationHandle, Item, ListName, Request } from './calls.js';
import { unexpectedAnswer } from './connection-error.js';
import { follow, linesOf } from './streams.js';
import { Transport, type TurnlogOptions } from './transport.js';

type Method = (request?: object, options?: CallOptions) => unknown;

/** Gives `Turnlog` the types of the methods that its constructor makes. */
const WithCalls = Object as unknown as new () => Calls;

const callers = new WeakMap<Turnlog, string>();

/** Equal for clients with the same server and credentials. It is no property, so that logging a client shows no key. */
export function callerOf(turnlog: Turnlog): string {
  const caller = callers.get(turnlog);
  if (caller === undefined) throw invalidField('turnlog', 'must be a Turnlog, from turnlog/client.');
  return caller;
}

/** A client with one method for each operation of the API. */
export class Turnlog extends WithCalls {
  readonly #transport: Transport;

  constructor(options: TurnlogOptions = {}) {
    super();
    this.#transport = new Transport(options);
    callers.set(this, this.#transport.caller);
    Object.assign(this, Object.fromEntries(operationList.map(([name]) => [name, this.#method(name)])));
  }

  get url(): string {
    return this.#transport.url;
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
    ...[request, options]: Arguments<Request<Name>>
  ): AsyncGenerator<Item<Name>, void> {
    const fields = Object.entries(operations[name].response.shape as Record<string, { type: string }>);
    const [list = ''] = fields.find(([, schema]) => schema.type === 'array') ?? [];
    let { cursor } = (request ?? {}) as { cursor?: string };
    do {
      const page = (await (this[name] as Method)({ ...request, cursor }, options)) as Record<string, unknown>;
      yield* page[list] as Item<Name>[];
      cursor = page.nextCursor as string | undefined;
    } while (cursor !== undefined);
  }

  /**
   * An operation's answer as the JSON text that the server wrote: one text, or one for each item of a stream.
   * Parsing rounds long numbers and reorders numeric keys, so an archive must be saved from here.
   */
  raw<Name extends OperationName>(
    name: Name,
    ...[request, options]: Arguments<Request<Name>>
  ): AsyncGenerator<string, void> {
    return this.#texts(operations[name], request ?? {}, options ?? {});
  }

  #method(name: OperationName): Method {
    const operation: Operation = operations[name];
    return operation.streams
      ? (request = {}, options = {}) => this.#parseEach(this.#texts(operation, request, options))
      : async (request = {}, options = {}) =>
          this.#parse(await this.#transport.text(operation, request, options));
  }

  async *#texts(operation: Operation, request: object, options: CallOptions): AsyncGenerator<string, void> {
    if (operation.streams === 'events') yield* follow(this.#transport, operation, request, options);
    else if (operation.streams) yield* linesOf(this.#transport.stream(operation, request, options));
    else yield await this.#transport.text(operation, request, options);
  }

  async *#parseEach(texts: AsyncIterable<string>): AsyncGenerator<unknown, void> {
    for await (const text of texts) yield this.#parse(text);
  }

  #parse(text: string): unknown {
    try {
      return JSON.parse(text);
    } catch {
      throw unexpectedAnswer(this.url, 'malformed JSON');
    }
  }
}
