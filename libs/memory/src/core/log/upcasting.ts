import { z } from 'zod';

/** The version that events are written in, in both streams. CONTRIBUTING.md says how to raise it. */
export const eventVersion = 5;

/** Turns one type of event into its next version. The log keeps the old bytes, so this runs at every read. */
interface Upcaster {
  readonly data?: (older: Record<string, unknown>) => Record<string, unknown>;
  /** From JSON text to JSON text. */
  readonly content?: (older: string) => string;
}

/** By the version that they read, then by event type. A type that the next version left alone needs no entry. */
export const upcasters = new Map<number, Readonly<Record<string, Upcaster>>>([
  // Version 2 only added fields: the span of a summary, and the speakers and dates of its lines.
  [1, {}],
  // Version 3 only added events and fields, for user memory and forks.
  [2, {}],
  // Version 4 only added fields, the format `gemini`, and the event for UI copies.
  [3, {}],
  // Version 5 only added fields, and the events of sweeps.
  [4, {}],
]);

const dataSchema = z.record(z.string(), z.unknown());

function upcastersFrom(type: string, version: number): Upcaster[] {
  const chain: Upcaster[] = [];
  for (let from = version; from < eventVersion; from++) {
    const byType = upcasters.get(from);
    if (!byType) throw new RangeError(`There is no version ${from} of the events.`);
    if (Object.hasOwn(byType, type)) chain.push(byType[type]!);
  }
  return chain;
}

export function upcastData(type: string, version: number, data: unknown): unknown {
  if (version === eventVersion) return data;
  const older = dataSchema.parse(data);
  return upcastersFrom(type, version).reduce((last, upcaster) => upcaster.data?.(last) ?? last, older);
}

/** A masked copy has the `type` of the event that it stands for, and its own `version`. */
export function upcastContent(type: string, version: number, json: string): string {
  return upcastersFrom(type, version).reduce((last, upcaster) => upcaster.content?.(last) ?? last, json);
}
