import type { FastifyRequest } from 'fastify';
import { invalidField, type JsonObject, type Operation } from '#contracts';
import { fieldReader, type TextFields } from '#service';

/** Makes the function that adds the path, the query and the headers of a request to its body. */
export function requestReader(
  operation: Operation,
): (request: FastifyRequest, body: JsonObject) => JsonObject {
  const readFields = fieldReader(operation);
  return ({ params, query, headers }, body) => {
    const fields = readFields(
      { params, query, idempotencyKey: headers['idempotency-key'] } as TextFields,
      body,
    );
    const lastEventId = headers['last-event-id'];
    if (operation.streams === 'events' && lastEventId) fields.fromRevision = revisionAfter(lastEventId);
    return fields;
  };
}

/** A browser reconnects to the URL that it began with, so the header overrides `fromRevision`. */
function revisionAfter(lastEventId: string | string[]): number {
  if (typeof lastEventId === 'string' && /^\d{1,15}$/.test(lastEventId)) return Number(lastEventId) + 1;
  throw invalidField('Last-Event-ID', 'expected the revision of an event.');
}
