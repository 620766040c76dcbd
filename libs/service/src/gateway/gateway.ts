import { Injectable } from '@nestjs/common';
import { JsonStream, type Operation, type OperationName, operations, type Scope } from '#contracts';
import {
  type AnswerOf,
  type CallContext,
  type Caller,
  Memory,
  type MemoryOperation,
  requireScope,
} from '#memory';
import type { Credentials } from '../auth/access-rules.js';
import { Authenticator, type KeyHolder } from '../auth/authenticator.js';
import { KeyOperations } from '../auth/key-operations.js';
import { RateLimiter } from '../auth/rate-limiter.js';
import { type CallOrigin, CallRecorder, type CallRecord, type Outcome } from './call-recorder.js';

type Fields = Record<string, unknown>;

/** A transport that makes several calls for one request can `authenticate` once and pass the `caller`. */
export type GatewayCall = CallOrigin &
  Omit<CallContext, 'caller'> &
  ({ readonly credentials: Credentials } | { readonly caller: Caller });

/** An authorized caller's access to the memory, for a request that takes several operations. */
export interface AuthorizedCall {
  readonly caller: Caller;
  readonly execute: <Name extends MemoryOperation>(name: Name, fields: Fields) => Promise<AnswerOf<Name>>;
}

/** What every transport goes through, so that none can differ in who may do what, or in what is recorded. */
@Injectable()
export class Gateway {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly limiter: RateLimiter,
    private readonly recorder: CallRecorder,
    private readonly memory: Memory,
    private readonly keys: KeyOperations,
  ) {}

  /** Rejects with a `TurnlogError`, and nothing else. */
  async authenticate(credentials: Credentials, origin: CallOrigin): Promise<Caller> {
    try {
      return await this.authenticator.authenticate(credentials);
    } catch (error) {
      throw this.recorder.begin('authenticate', origin).fail(error);
    }
  }

  /**
   * Rejects, as does its stream, with a `TurnlogError` and nothing else. Where `fields` is a function it runs
   * once the caller is authorized, so that an unauthorized body is never read.
   */
  async call<Name extends OperationName>(
    name: Name,
    fields: Fields | (() => Fields | Promise<Fields>),
    call: GatewayCall,
  ): Promise<AnswerOf<Name>> {
    const operation: Operation = operations[name];
    const record = this.recorder.begin(name, call);
    try {
      const caller = await this.callerOf(call);
      record.caller = caller;
      this.limiter.take(caller);
      if (operation.scope !== 'none') requireScope(caller, operation.scope);
      const request = typeof fields === 'function' ? await fields() : fields;
      const { signal, lines, acceptsJsonStream } = call;
      const answer = await this.dispatch(name, request, { caller, signal, lines, acceptsJsonStream });
      if (answer instanceof JsonStream)
        return new JsonStream(this.recordStream(answer.pieces, call, record)) as AnswerOf<Name>;
      if (operation.streams)
        return this.recordStream(answer as AsyncIterable<unknown>, call, record) as AnswerOf<Name>;
      record.end();
      return answer as AnswerOf<Name>;
    } catch (error) {
      throw record.fail(error, call.signal);
    }
  }

  /** The rate limit, the log and a shutdown all count `work` as one call. Rejects as `call` does. */
  async runAsOneCall(
    operation: string,
    scopes: readonly Scope[],
    call: GatewayCall,
    work: (access: AuthorizedCall) => Promise<Outcome>,
  ): Promise<void> {
    const record = this.recorder.begin(operation, call);
    try {
      const caller = await this.callerOf(call);
      record.caller = caller;
      this.limiter.take(caller);
      for (const scope of scopes) requireScope(caller, scope);
      const execute: AuthorizedCall['execute'] = (name, fields) =>
        this.memory.execute(name, fields, { caller });
      record.end(await work({ caller, execute }));
    } catch (error) {
      throw record.fail(error, call.signal);
    }
  }

  private callerOf(call: GatewayCall): KeyHolder | Promise<KeyHolder> {
    return 'caller' in call ? call.caller : this.authenticator.authenticate(call.credentials);
  }

  private dispatch(name: OperationName, fields: Fields, context: CallContext): Promise<unknown> {
    if (this.memory.serves(name)) return this.memory.execute(name, fields, context);
    return this.keys[name](fields, context.caller);
  }

  private async *recordStream<Item>(
    items: AsyncIterable<Item>,
    call: GatewayCall,
    record: CallRecord,
  ): AsyncGenerator<Item> {
    try {
      for await (const item of items) {
        // The key may have been revoked, or have expired, since the stream began.
        await this.callerOf(call);
        yield item;
      }
    } catch (error) {
      throw record.fail(error, call.signal);
    } finally {
      record.end();
    }
  }
}
