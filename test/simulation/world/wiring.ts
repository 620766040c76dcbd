import { CommandBus, EventBus, QueryBus, UnhandledExceptionBus } from '@nestjs/cqrs';
import { EventsCommitted, MemoryModule, type MemoryOptions } from '#memory';

type Class<Made = any> = new (...needs: any[]) => Made;

/**
 * The providers of `MemoryModule` on Nest's own buses, made from the same metadata. Starting Nest's container
 * takes longer than a whole seed, and each crash would start one.
 *
 * Nothing may depend on hearing of a commit, so the bus loses that news whenever `losesCommit` says so.
 */
export function wire(options: MemoryOptions, losesCommit: () => boolean) {
  const noModules = undefined as never;
  const [commands, queries] = [new CommandBus(noModules), new QueryBus(noModules)];
  const events = new EventBus(commands, noModules, new UnhandledExceptionBus(), { rethrowUnhandled: true });
  const { publisher } = events;
  events.publisher = {
    publish: (event) => (event instanceof EventsCommitted && losesCommit()) || publisher.publish(event),
  };

  const made = new Map<unknown, unknown>([
    [CommandBus, commands],
    [QueryBus, queries],
    [EventBus, events],
  ]);
  function get<Made>(kind: Class<Made>): Made {
    if (!made.has(kind)) made.set(kind, new kind(...Reflect.getMetadata('design:paramtypes', kind).map(get)));
    return made.get(kind) as Made;
  }

  const buses = { __commandHandler__: commands, __queryHandler__: queries, __eventsHandler__: events };
  for (const provider of MemoryModule.register(options).providers as any[]) {
    if ('useValue' in provider) made.set(provider.provide, provider.useValue);
    for (const [mark, bus] of Object.entries(buses)) {
      if (!Reflect.hasMetadata(mark, provider)) continue;
      bus.register([
        { metatype: provider, instance: get(provider), isDependencyTreeStatic: () => true } as any,
      ]);
    }
  }
  get(MemoryModule);
  return get;
}
