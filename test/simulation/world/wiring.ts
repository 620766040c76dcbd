import { EventBus } from '@nestjs/cqrs';
import { EventsCommitted, type MemoryOptions } from '#memory';
import { wireMemory } from '../../../libs/memory/src/wiring/wire-memory.js';

/** Nothing may depend on hearing of a commit, so the bus loses that news whenever `losesCommit` says so. */
export function wire(options: MemoryOptions, losesCommit: () => boolean) {
  const { get } = wireMemory(options);
  const events = get(EventBus);
  const { publisher } = events;
  events.publisher = {
    publish: (event) => (event instanceof EventsCommitted && losesCommit()) || publisher.publish(event),
  };
  return get;
}
