import { Injectable } from '@nestjs/common';
import { type EventBus, Saga } from '@nestjs/cqrs';
import { ignoreElements, type Observable } from 'rxjs';
import type { Commit } from '../commit.js';
import { EventsCommitted } from './events-committed.js';

/** An app without a `CqrsModule` never takes the waiting commits. */
const maxWaiting = 10_000;

/** Publishes Turnlog's commits on the app's own `EventBus`. */
@Injectable()
export class CommitPublisher {
  private bus: EventBus | undefined;
  /** The commits made while the app is starting, before its handlers are registered. */
  private readonly waiting: EventsCommitted[] = [];

  publish({ tenant, conversationId, events }: Commit): unknown {
    const event = new EventsCommitted(tenant, conversationId, events);
    if (this.bus) return this.bus.publish(event);
    if (this.waiting.length < maxWaiting) this.waiting.push(event);
    return undefined;
  }

  /**
   * `CqrsModule` calls a saga with its `EventBus`, once the handlers are registered. Injecting the bus instead would
   * find none in an app whose `@nestjs/cqrs` is not the very version that Turnlog installs.
   */
  @Saga()
  connect(bus: EventBus): Observable<never> {
    this.bus ??= bus;
    // The app's own sagas may be registered after this one, within the same tick.
    queueMicrotask(() => {
      for (const event of this.waiting.splice(0)) bus.publish(event);
    });
    return bus.pipe(ignoreElements());
  }
}
