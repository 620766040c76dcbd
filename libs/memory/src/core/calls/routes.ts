import type { Type } from '@nestjs/common';
import { Command, type CommandBus, CommandHandler, Query, type QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { type OperationName, operations, parseRequest, type RequestOf, type Scope } from '#contracts';
import type { AnswerOf, Call, MemoryOperation } from './call.js';

export interface RouteOptions<Name extends MemoryOperation> {
  /** A scope that some requests need beside that of their operation. */
  readonly extraScope?: (fields: Record<string, unknown>) => Scope | undefined;
  /**
   * The answer for a caller without the scope `read`. A command whose answer holds stored text must give this.
   * It keeps the answer's shape, and whatever the request itself said.
   */
  readonly withoutStoredText?: (answer: AnswerOf<Name>, request: RequestOf<Name>) => AnswerOf<Name>;
}

/** How the calls of one operation reach its handler. */
interface Route<Name extends MemoryOperation> extends RouteOptions<Name> {
  readonly parse: (fields: Record<string, unknown>) => RequestOf<Name>;
  readonly send: (
    buses: { commands: CommandBus; queries: QueryBus },
    call: Call<Name>,
  ) => Promise<AnswerOf<Name>>;
}

type Routes<Names extends MemoryOperation> = { [Name in Names]?: Route<Name> };

/** The compiler refuses it on a class whose `execute` does not take and give what the operation does. */
type HandlerDecorator<Name extends MemoryOperation> = (
  handler: Type<{ execute: (call: Call<Name>) => Promise<AnswerOf<Name>> }>,
) => void;

const schemas: { [Name in OperationName]: { request: z.ZodType<RequestOf<Name>> } } = operations;

/** Filled by the two decorators below, as the handlers' files load. */
export const routes: Routes<MemoryOperation> = {};

/** Makes a class the handler of an operation that changes something. Its calls go over the `CommandBus`. */
export function HandlesCommand<Name extends MemoryOperation>(
  name: Name,
  options: RouteOptions<Name> = {},
): HandlerDecorator<Name> {
  // The bus finds a handler by the class of the message, so each operation gets a class of its own.
  class OperationCommand extends Command<AnswerOf<Name>> {}
  addRoute(name, options, ({ commands }, call) =>
    commands.execute(Object.assign(new OperationCommand(), call)),
  );
  return CommandHandler(OperationCommand);
}

/** Makes a class the handler of an operation that only reads. Its calls go over the `QueryBus`. */
export function HandlesQuery<Name extends MemoryOperation>(name: Name): HandlerDecorator<Name> {
  class OperationQuery extends Query<AnswerOf<Name>> {}
  addRoute(name, {}, ({ queries }, call) => queries.execute(Object.assign(new OperationQuery(), call)));
  return QueryHandler(OperationQuery);
}

function addRoute<Name extends MemoryOperation>(
  name: Name,
  options: RouteOptions<Name>,
  send: Route<Name>['send'],
): void {
  const table: Routes<Name> = routes;
  // Compiled on first use, since most servers never see most operations.
  let schema: z.ZodType<RequestOf<Name>> | undefined;
  const parse: Route<Name>['parse'] = (fields) =>
    parseRequest((schema ??= z.compile(schemas[name].request)), fields);
  table[name] = { ...options, parse, send };
}
