import type { operationGroups, OperationName, Operations, RequestOf, ResponseOf, Scope } from '#contracts';

export const defaultTenant = 'default';

/** Every operation of the API but those on API keys, which belong to the server. */
export type MemoryOperation = Exclude<OperationName, keyof typeof operationGroups.Keys>;

export interface Caller {
  readonly tenant: string;
  /** Recorded in every event that the call causes. */
  readonly actor: string;
  readonly scopes: readonly Scope[];
}

/** What a transport knows of a call beside its fields. */
export interface CallContext {
  readonly caller: Caller;
  /** Aborts when the caller has gone. Only calls that wait or stream look at it. */
  readonly signal?: AbortSignal;
  /** For an operation that `takesLines`. */
  readonly lines?: AsyncIterable<string>;
  /** The transport can send a `JsonStream` in place of a large answer. */
  readonly acceptsJsonStream?: boolean;
}

/** The command or query of one operation, as its handler gets it. */
export interface Call<Name extends OperationName> extends CallContext {
  readonly request: RequestOf<Name>;
}

export type AnswerOf<Name extends OperationName> = Operations[Name] extends { streams: string }
  ? AsyncIterable<ResponseOf<Name>>
  : ResponseOf<Name>;
