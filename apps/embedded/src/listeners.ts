import type { Type } from '@nestjs/common';
import { type EventBus, ofType } from '@nestjs/cqrs';
import { hasErrorCode, type JsonObject, timeOf } from '#contracts';
import { BackgroundFailed, EventsCommitted, SummarizerCalled } from '#memory';
import type { EmbeddedOptions } from './options.js';

/** Passes what happens inside Turnlog on to the app's `onCommit` and `onError`. Nothing that they do can fail a call. */
export function listen(events: EventBus, { onCommit, onError = warnOnce() }: EmbeddedOptions): void {
  const on = <Event extends object>(type: Type<Event>, listener: (event: Event) => void): void =>
    void events.pipe(ofType(type)).subscribe(listener);
  const report = (message: string, cause?: unknown): void =>
    callLater(() => onError(new Error(message, { cause })), warn);

  on(BackgroundFailed, ({ during, error }) =>
    report(`Turnlog failed while ${during}, and will try again: ${nameOf(error)}`, error),
  );
  on(SummarizerCalled, ({ failure }) => {
    if (failure !== undefined)
      report(`Turnlog's summarizer failed: ${failure}. A conversation's "failures" say more.`);
  });
  on(EventsCommitted, ({ streams: { tenant }, conversationId, events: recorded }) => {
    if (!onCommit || conversationId === undefined) return;
    const committed = recorded.map(({ revision, type, recordedAt, actor, data }) => ({
      revision,
      type,
      recordedAt: timeOf(recordedAt),
      actor,
      // The conversation's state holds the original.
      data: structuredClone(data) as JsonObject,
    }));
    callLater(
      () => onCommit({ tenant, conversationId, events: committed }),
      (error) => report(`The onCommit listener failed: ${nameOf(error)}`, error),
    );
  });
}

function callLater(listener: () => unknown, onFailure: (error: unknown) => void): void {
  Promise.resolve().then(listener).catch(onFailure);
}

/** The message of another error may quote the text that caused it. */
function nameOf(error: unknown): string {
  if (hasErrorCode(error, 'store_unavailable')) return error.message;
  return error instanceof Error ? ((error as NodeJS.ErrnoException).code ?? error.name) : typeof error;
}

function warn(error: unknown): void {
  process.emitWarning(error instanceof Error ? error.message : String(error), 'TurnlogWarning');
}

/** Failed work is tried again every few seconds, which must not fill the app's log. */
function warnOnce(): (error: Error) => void {
  const seen = new Set<string>();
  return (error) => {
    if (!seen.has(error.message)) warn(error);
    seen.add(error.message);
  };
}
