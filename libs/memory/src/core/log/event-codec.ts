import { z } from 'zod';
import { TurnlogError } from '#contracts';
import { eventSchemas, requestMarkSchema } from '#conversation';
import type { Envelope, Recorded, RequestMark } from '#conversation';
import { giveWay } from '#pacing';
import type { NewEvent, StoredEvent } from '#store';
import { hashOf, type Tip } from './chain.js';
import { damaged, writtenByNewerRelease } from './errors.js';
import { keyBytes, nonceBytes, seal } from './seal.js';
import { eventVersion, upcastData } from './upcasting.js';

const eventsPerStep = 128;
/** From this length, encoding, sealing and hashing a text are a step each. */
const longContentLength = 512 * 1024;

const everyHeaderSchema = z.compile(z.object({ v: z.int(), at: z.number() }));
const headerSchema = z.compile(
  z.object({
    v: z.int().max(eventVersion),
    at: z.number().min(0).max(8.64e15),
    by: z.string(),
    data: z.unknown(),
    request: requestMarkSchema.optional(),
  }),
);

export interface UnsealedEvent {
  readonly type: string;
  readonly data: object;
  /** JSON text. */
  readonly content?: string;
}

export interface EncodedEvent extends NewEvent {
  readonly plain?: Buffer;
}

export interface Authorship {
  readonly actor: string;
  readonly now: number;
  readonly randomBytes: (length: number) => Buffer;
  /** Makes the mark for the last event from the keys of all. */
  readonly mark?: (keys: readonly Buffer[]) => RequestMark;
}

/** Seals each event's content under a key of its own, and chains the events to the tip. */
export async function encodeEvents(
  tip: Tip,
  events: readonly UnsealedEvent[],
  authorship: Authorship,
): Promise<EncodedEvent[]> {
  const { actor, randomBytes, mark } = authorship;
  // Instances' clocks differ, and replay by time needs times that never go back.
  const at = Math.max(authorship.now, tip.recordedAt);
  const keys: Buffer[] = [];
  const encoded: EncodedEvent[] = [];
  for (const [index, { type, data, content }] of events.entries()) {
    const isLong = content !== undefined && content.length > longContentLength;
    if (isLong || index % eventsPerStep === eventsPerStep - 1) await giveWay();
    const plain = content === undefined ? undefined : Buffer.from(content);
    const key = plain && randomBytes(keyBytes);
    if (key) keys.push(key);
    if (isLong) await giveWay();
    const sealed = plain && key && seal(plain, key, randomBytes(nonceBytes));
    if (isLong) await giveWay();
    const request = index === events.length - 1 ? mark?.(keys) : undefined;
    const header = Buffer.from(JSON.stringify({ v: eventVersion, at, by: actor, data, request }));
    const revision = tip.revision + index + 1;
    const hash = hashOf((encoded.at(-1) ?? tip).hash, { revision, type, header, sealed });
    encoded.push({ revision, type, header, sealed, hash, key, plain });
  }
  return encoded;
}

/** An event in today's shape. `version` is the one that it is stored in, and so that of its sealed content. */
export type Decoded<Event> = Event & { readonly version: number };

/** Makes the function that reads a stream's events: it upcasts each, then checks it against today's schema. */
export function decoderOf<Event extends Envelope>(
  schemas: Readonly<Record<string, z.ZodType>>,
): (stored: StoredEvent) => Decoded<Event> {
  // Each is compiled at its first use: a process meets few of the types, and should start quickly.
  const compiled = new Map<string, z.ZodType>();
  const schemaOf = (type: string): z.ZodType => {
    if (!compiled.has(type) && Object.hasOwn(schemas, type)) compiled.set(type, z.compile(schemas[type]!));
    return compiled.get(type) ?? z.never();
  };
  return (stored) => {
    const { revision, type, header } = stored;
    try {
      const { v, at, by, data, request } = headerSchema.parse(JSON.parse(header.toString()));
      const parsed = schemaOf(type).parse(upcastData(type, v, data));
      const event = { type, data: parsed, revision, recordedAt: at, actor: by, request, version: v };
      return event as Envelope as Decoded<Event>;
    } catch {
      const newer = newerVersionProblem(stored);
      throw newer
        ? new TurnlogError('internal', `Event ${revision} of this conversation ${newer}`)
        : damaged(revision, 'is damaged');
    }
  };
}

export const decodeEvent = decoderOf<Recorded>(eventSchemas);

/** The part of a header that every version has. Undefined where even that is damaged. */
export function peekHeader({ header }: StoredEvent): { v: number; at: number } | undefined {
  try {
    return everyHeaderSchema.parse(JSON.parse(header.toString()));
  } catch {
    return undefined;
  }
}

/** For an event that a newer release wrote, the rest of a sentence that says so. */
export function newerVersionProblem(stored: StoredEvent): string | undefined {
  const version = peekHeader(stored)?.v ?? eventVersion;
  return version > eventVersion ? writtenByNewerRelease('event version', version, eventVersion) : undefined;
}

/** Skips what it cannot decode, so that one event never stops a job over every conversation. `verify` names it. */
export function undamaged<Event extends Envelope>(
  events: readonly (StoredEvent | undefined)[],
  decode: (stored: StoredEvent) => Event,
): Event[] {
  return events.flatMap((stored) => {
    try {
      return stored ? [decode(stored)] : [];
    } catch {
      return [];
    }
  });
}
