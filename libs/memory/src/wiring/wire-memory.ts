import type { Type, ValueProvider } from '@nestjs/common';
import { CommandBus, EventBus, QueryBus, UnhandledExceptionBus } from '@nestjs/cqrs';
import type { MemoryOptions } from '../core/index.js';
import { MemoryModule } from './memory.module.js';

export interface WiredMemory {
  readonly get: <Service>(type: Type<Service>) => Service;
  /** Each comes after those that it needs. */
  readonly services: readonly object[];
}

/**
 * Makes the providers of `MemoryModule` on buses of their own, from the metadata that Nest would read.
 *
 * Starting a Nest application would change a process that is not ours: `NestFactory` either prints or silences the
 * global logger, and `CqrsModule` binds every `@Publishable` aggregate of the app to its own bus.
 */
export function wireMemory(options: MemoryOptions): WiredMemory {
  // The buses use their module only for handlers that are scoped to a request.
  const noModule = undefined as never;
  const [commands, queries] = [new CommandBus(noModule), new QueryBus(noModule)];
  const made = new Map<unknown, object>([
    [CommandBus, commands],
    [QueryBus, queries],
    [EventBus, new EventBus(commands, noModule, new UnhandledExceptionBus())],
  ]);
  const get = <Service>(type: Type<Service>): Service => {
    if (!made.has(type)) {
      const needs = (Reflect.getMetadata('design:paramtypes', type) ?? []) as Type<unknown>[];
      made.set(type, new type(...needs.map(get)) as object);
    }
    return made.get(type) as Service;
  };

  const buses = { __commandHandler__: commands, __queryHandler__: queries, __eventsHandler__: get(EventBus) };
  for (const provider of MemoryModule.register(options).providers as (Type | ValueProvider<object>)[]) {
    if ('useValue' in provider) {
      made.set(provider.provide, provider.useValue);
      continue;
    }
    const handler = {
      metatype: provider,
      instance: get<unknown>(provider),
      isDependencyTreeStatic: () => true,
    };
    for (const [mark, bus] of Object.entries(buses))
      if (Reflect.hasMetadata(mark, provider)) bus.register([handler as never]);
  }
  get(MemoryModule);
  return { get, services: [...made.values()] };
}
