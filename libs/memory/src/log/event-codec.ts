import { z } from 'zod';
import {
  type Envelope,
  eventSchemas,
  type Recorded,
  type RequestMark,
  requestMarkSchema,
} from '#conversation';
import { giveWay } from '#pacing';
import type { NewEvent, StoredEvent } from '#store';
import { damaged, hashOf, type Tip } from './chain.js';
import { keyBytes, nonceBytes, sealInSteps } from './seal.js';

/** A change to the shape of an event raises this, and `decoderOf` then upcasts the versions before. */
const schemaVersion = 1;
const eventsPerStep = 128;

const headerSchema = z.compile(
  z.object({
    v: z.literal(schemaVersion),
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
    if (index % eventsPerStep === eventsPerStep - 1) await giveWay();
    const plain = content === undefined ? undefined : Buffer.from(content);
    const key = plain && randomBytes(keyBytes);
    if (key) keys.push(key);
    const sealed = plain && key && (await sealInSteps(plain, key, randomBytes(nonceBytes)));
    const request = index === events.length - 1 ? mark?.(keys) : undefined;
    const header = Buffer.from(JSON.stringify({ v: schemaVersion, at, by: actor, data, request }));
    const revision = tip.revision + index + 1;
    const hash = hashOf((encoded.at(-1) ?? tip).hash, { revision, type, header, sealed });
    encoded.push({ revision, type, header, sealed, hash, key, plain });
  }
  return encoded;
}

export function decoderOf<Event extends Envelope>(
  schemas: Readonly<Record<string, z.ZodType>>,
): (stored: StoredEvent) => Event {
  const compiled = new Map(Object.entries(schemas).map(([type, schema]) => [type, z.compile(schema)]));
  return ({ revision, type, header }) => {
    try {
      const { at, by, data, request } = headerSchema.parse(JSON.parse(header.toString()));
      const parsed = (compiled.get(type) ?? z.never()).parse(data);
      return { type, data: parsed, revision, recordedAt: at, actor: by, request } as Envelope as Event;
    } catch {
      throw damaged(revision, 'is damaged, or was written by a later release');
    }
  };
}

export const decodeEvent = decoderOf<Recorded>(eventSchemas);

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
