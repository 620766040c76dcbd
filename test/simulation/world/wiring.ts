import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Ports } from '#memory';
import { handlers } from '../../../libs/memory/src/api/handlers.js';

type Class<Made = any> = new (...needs: any[]) => Made;

const handlerOf = new Map<unknown, Class>(Object.values(handlers) as Iterable<readonly [Class, Class]>);

/**
 * The services and handlers of `MemoryModule`, made on demand from the same metadata. Starting Nest's container
 * takes longer than a whole seed, and each crash would start one.
 */
export function wire(ports: Ports) {
  const bus = { execute: (message: object) => get(handlerOf.get(message.constructor)!).execute(message) };
  const made = new Map<unknown, unknown>([
    [Ports, ports],
    [CommandBus, bus],
    [QueryBus, bus],
  ]);
  function get<Made>(kind: Class<Made>): Made {
    if (!made.has(kind)) made.set(kind, new kind(...Reflect.getMetadata('design:paramtypes', kind).map(get)));
    return made.get(kind) as Made;
  }
  return get;
}
