import type { z } from 'zod';
import type { Format, JsonObject, JsonText, OperationName, Operations, ResponseOf } from '#contracts';
import type { MessageOf, ProviderInput } from './messages.js';
import type { Lines } from './transport/encode-request.js';
import type { CallOptions } from './transport/options.js';

// The client's methods, derived from the table of operations.

type Fields<Name extends OperationName> = z.input<Operations[Name]['request']>;

export type Request<Name extends OperationName> = Operations[Name] extends { takesLines: true }
  ? (string extends keyof Fields<Name> ? unknown : Fields<Name>) & { lines: Lines }
  : Fields<Name>;

type Parsed<Value> = Value extends JsonText
  ? JsonObject
  : Value extends object
    ? { [Key in keyof Value]: Parsed<Value[Key]> }
    : Value;

/** For an operation that streams, one item. */
export type Answer<Name extends OperationName> = Parsed<ResponseOf<Name>>;

export type Prompt<F extends Format = 'openai'> = Omit<Answer<'buildContext'>, keyof ProviderInput<F>> &
  ProviderInput<F>;

type Turn = Answer<'listTurns'>['turns'][number];

type TurnsIn<F extends Format> = Omit<Answer<'listTurns'>, 'turns'> & {
  turns: (Omit<Turn, 'messages'> & {
    messages: (Omit<Turn['messages'][number], 'message'> & { message: MessageOf<F> })[];
  })[];
};

export type ListName = {
  [Name in OperationName]: 'nextCursor' extends keyof Answer<Name>
    ? 'cursor' extends keyof Fields<Name>
      ? Name
      : never
    : never;
}[OperationName];

type ElementOf<List> = List extends readonly (infer Element)[] ? Element : never;

/** Lists that come beside the paged one. */
type SideLists<Name> = Name extends 'exportUser' ? 'memories' | 'memoryEvents' : 'failures';

/** One entry of a paged list. */
export type Item<Name extends ListName> = ElementOf<
  Answer<Name>[Exclude<keyof Answer<Name>, SideLists<Name>>]
>;

type Result<Name extends OperationName> = Operations[Name] extends { streams: string }
  ? AsyncGenerator<Answer<Name>, void>
  : Promise<Answer<Name>>;

/** A request with no required field may be left out. */
type Arguments<Given, More = unknown> =
  Record<never, never> extends Given
    ? [request?: Given & More, options?: CallOptions]
    : [request: Given & More, options?: CallOptions];

// A generic method looks its types up in these tables. With a conditional type in its signature, TypeScript would not
// take the `Turnlog` of one package for that of the other.
export type ArgumentsByName = { [Name in OperationName]: Arguments<Request<Name>> };
type HandleArgumentsByName = { [Name in OperationName]: Arguments<Omit<Request<Name>, 'conversationId'>> };
export type ItemByName = { [Name in ListName]: Item<Name> };

type Without<Given, Bound extends string> = [Bound] extends [never] ? Given : Omit<Given, Bound>;

/** The methods for `Names`, whose requests lack the field `Bound`. */
export type Calls<Names extends OperationName = OperationName, Bound extends string = never> = {
  readonly [Name in Exclude<Names, 'buildContext' | 'listTurns'>]: (
    ...args: Arguments<Without<Request<Name>, Bound>>
  ) => Result<Name>;
} & {
  readonly buildContext: <F extends Format = 'openai'>(
    ...args: Arguments<Without<Request<'buildContext'>, Bound>, { format?: F }>
  ) => Promise<Prompt<F>>;
  readonly listTurns: {
    <F extends Format>(
      request: Without<Request<'listTurns'>, Bound> & { format: F },
      options?: CallOptions,
    ): Promise<TurnsIn<F>>;
    (...args: Arguments<Without<Request<'listTurns'>, Bound>>): Result<'listTurns'>;
  };
};

type ConversationOperation = {
  [Name in OperationName]: Operations[Name]['path'] extends `${string}{conversationId}${string}`
    ? Name
    : never;
}[OperationName];

/** The operations on one conversation, with its id filled in. */
export type ConversationHandle = Calls<ConversationOperation, 'conversationId'> & {
  readonly conversationId: string;
  /** Iterates over a whole list, fetching a page at a time. */
  readonly all: <Name extends ListName & ConversationOperation>(
    name: Name,
    ...args: HandleArgumentsByName[Name]
  ) => AsyncGenerator<ItemByName[Name], void>;
};
