import { Injectable } from '@nestjs/common';
import { Command, CommandBus, QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { type OperationName, operations, parseRequest, type RequestOf } from '#contracts';
import type { AnswerOf, CallContext } from './api/call.js';
import { handlers } from './api/handlers.js';
import { checkLimits } from './api/limits.js';
import { requireScope } from './api/require-scope.js';
import { withoutStoredText } from './api/without-stored-text.js';
import { Ports } from './ports.js';

export type MemoryOperation = keyof typeof handlers;

/** The one way in. Every transport gets the same scopes, limits, schemas and handlers. */
@Injectable()
export class Memory {
  private readonly schemas = new Map<MemoryOperation, z.ZodType>();

  constructor(
    readonly ports: Ports,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  serves(name: OperationName): name is MemoryOperation {
    return name in handlers;
  }

  /** `fields` are as they travel, from path, query, header and body together. Rejects with a `TurnlogError`. */
  async execute<Name extends MemoryOperation>(
    name: Name,
    fields: Record<string, unknown>,
    context: CallContext,
  ): Promise<AnswerOf<Name>> {
    const operation = operations[name];
    requireScope(context.caller, operation.scope);
    if (name === 'buildContext' && fields.append !== undefined) requireScope(context.caller, 'write');
    checkLimits(name, fields, this.ports.limits);
    const request = parseRequest(this.schemaOf(name), fields) as RequestOf<Name>;

    // The table's type pairs each message with its operation, which a lookup by a generic name cannot see.
    const Message = handlers[name][0] as new (call: never) => object;
    const message = new Message({ ...context, request } as never);
    const answer: AnswerOf<Name> = await (message instanceof Command
      ? this.commands.execute(message)
      : this.queries.execute(message));
    return context.caller.scopes.includes('read') ? answer : withoutStoredText(name, answer, request);
  }

  /** Compiled on first use, since most servers never see most operations. */
  private schemaOf(name: MemoryOperation): z.ZodType {
    let schema = this.schemas.get(name);
    if (!schema) this.schemas.set(name, (schema = z.compile(operations[name].request)));
    return schema;
  }
}
