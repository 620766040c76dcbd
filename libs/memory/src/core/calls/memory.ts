import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { type OperationName, operations, TurnlogError } from '#contracts';
import { Ports } from '../ports/ports.js';
import type { AnswerOf, CallContext, MemoryOperation } from './call.js';
import { checkLimits } from './limits.js';
import { requireScope } from './require-scope.js';
import { routes } from './routes.js';

/** The one way in. Every transport gets the same scopes, limits, schemas and handlers. */
@Injectable()
export class Memory {
  constructor(
    readonly ports: Ports,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  serves(name: OperationName): name is MemoryOperation {
    return name in routes;
  }

  /** `fields` are as they travel, from path, query, header and body together. Rejects with a `TurnlogError`. */
  async execute<Name extends MemoryOperation>(
    name: Name,
    fields: Record<string, unknown>,
    context: CallContext,
  ): Promise<AnswerOf<Name>> {
    const { caller } = context;
    const route = routes[name];
    if (!route) throw new TurnlogError('internal', `No capability handles ${name}.`);
    requireScope(caller, operations[name].scope);
    const extraScope = route.extraScope?.(fields);
    if (extraScope) requireScope(caller, extraScope);
    checkLimits(name, fields, this.ports.limits);

    const request = route.parse(fields);
    const answer = await route.send(
      { commands: this.commands, queries: this.queries },
      { ...context, request },
    );
    return caller.scopes.includes('read') ? answer : (route.withoutStoredText?.(answer, request) ?? answer);
  }
}
