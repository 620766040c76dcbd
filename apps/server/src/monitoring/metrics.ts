import { Injectable, type Type } from '@nestjs/common';
import { EventBus, ofType } from '@nestjs/cqrs';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import {
  BackgroundFailed,
  EventsCommitted,
  Ports,
  ProjectionLagMeasured,
  PromptBuilt,
  SummarizerCalled,
} from '#memory';
import { describeError, Log } from './log.js';

const latencyBuckets = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30];

let processRegistry: Registry | undefined;

/** Their monitors cannot be stopped, so all servers of a process share them. */
function processMetrics(): Registry {
  if (!processRegistry) collectDefaultMetrics({ register: (processRegistry = new Registry()) });
  return processRegistry;
}

/** The stream's name is random. A conversation's id may be an e-mail address, so the log never holds that. */
function placeOf(streams: BackgroundFailed['streams']): { tenant?: string; stream?: string } {
  return { tenant: streams?.tenant, stream: streams?.events.name };
}

/** No label holds a tenant or an id, so the number of series is bounded. */
@Injectable()
export class Metrics {
  callsInFlight = 0;

  private readonly registry = Registry.merge([processMetrics()]);
  private readonly durations = new Histogram({
    ...this.named('call_duration_seconds', 'Calls by outcome, from arrival to answer.'),
    labelNames: ['transport', 'operation', 'code'],
    buckets: latencyBuckets,
  });
  private readonly inFlight = new Gauge(this.named('calls_in_flight', 'Calls and streams under way.'));
  private readonly storeUp = new Gauge(this.named('store_up', 'Whether the store answered this scrape.'));
  private readonly backlog = new Gauge(this.named('summarizer_backlog', 'Conversations with work due.'));

  constructor(
    private readonly ports: Ports,
    private readonly log: Log,
    private readonly events: EventBus,
  ) {
    this.followSummaries();
    this.followPrompts();
    this.followBackground();
  }

  get contentType(): string {
    return this.registry.contentType;
  }

  observeCall(transport: string, operation: string, code: string, elapsedMs: number): void {
    this.durations.observe({ transport, operation, code }, elapsedMs / 1000);
  }

  /** Answers during an outage of the store too, when it is needed most. */
  async scrape(): Promise<string> {
    const { store, clock } = this.ports;
    const backlog = await store.dueWork.backlog(clock.now()).catch(() => undefined);
    this.storeUp.set(backlog === undefined ? 0 : 1);
    if (backlog !== undefined) this.backlog.set(backlog);
    this.inFlight.set(this.callsInFlight);
    return this.registry.metrics();
  }

  private followSummaries(): void {
    const attempts = this.counter('summarizer_attempts_total', 'Attempts at a summary.');
    const failures = this.counter('summarizer_failures_total', 'Attempts that failed.', 'reason');
    const tokens = this.counter('summarizer_tokens_total', 'Tokens spent on the model.', 'direction');
    const repairs = this.counter('repairs_total', 'Repairs that have ended.', 'status');
    this.on(SummarizerCalled, ({ streams, usage, failure }) => {
      attempts.inc();
      if (failure !== undefined) {
        failures.inc({ reason: failure });
        this.log.warn({ reason: failure, ...placeOf(streams) }, 'the summarizer failed');
      }
      tokens.inc({ direction: 'input' }, usage?.inputTokens ?? 0);
      tokens.inc({ direction: 'output' }, usage?.outputTokens ?? 0);
    });
    this.on(EventsCommitted, ({ events }) => {
      for (const { type, data } of events) if (type === 'RepairEnded') repairs.inc({ status: data.status });
    });
  }

  private followPrompts(): void {
    const sent = this.counter('prompt_tokens_total', 'Tokens in the prompts that were built.');
    const saved = this.counter('tokens_saved_total', 'Tokens that the whole histories would have added.');
    this.on(PromptBuilt, ({ tokens, savedTokens }) => {
      sent.inc(tokens);
      saved.inc(savedTokens);
    });
  }

  private followBackground(): void {
    const lag = new Gauge(
      this.named('projection_lag_seconds', 'How far the projections are behind the log.'),
    );
    const errors = this.counter('background_errors_total', 'Errors outside any call.', 'during');
    this.on(ProjectionLagMeasured, ({ lagMs }) => lag.set(lagMs / 1000));
    this.on(BackgroundFailed, ({ during, error, streams }) => {
      errors.inc({ during });
      this.log.error({ during, ...placeOf(streams), error: describeError(error) }, 'background work failed');
    });
  }

  /** RxJS would rethrow a listener's error as an uncaught exception, which ends the process. */
  private on<Event extends object>(type: Type<Event>, listener: (event: Event) => void): void {
    this.events.pipe(ofType(type)).subscribe((event) => {
      try {
        listener(event);
      } catch (error) {
        this.log.error({ error: describeError(error) }, 'a metric could not be recorded');
      }
    });
  }

  private counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ ...this.named(name, help), labelNames });
  }

  private named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `turnlog_${name}`, help, registers: [this.registry] };
  }
}
