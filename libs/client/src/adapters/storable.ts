import { uint8ArrayToBase64 } from 'uint8array-extras';
import { invalidField, type TurnlogError } from '#contracts';

// An adapter keeps a shape that it does not know as it is, or fails. It never stores something else in its place.

function cannotStore(what: string, remedy: string): TurnlogError {
  return invalidField('messages', `${what} cannot be stored. ${remedy}`);
}

export function unknownFileData(type: string): TurnlogError {
  return cannotStore(`the data of this "${type}" part`, 'Give it as bytes, base64 or a URL.');
}

/** Returns the value, or throws if writing it as JSON would lose any of it. */
export function requireJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  const isGarbled = [Map, Set, Blob, ArrayBuffer, ReadableStream].some((kind) => value instanceof kind);
  if (isGarbled || ArrayBuffer.isView(value)) {
    throw cannotStore(`a ${value.constructor.name}`, 'Give plain JSON, with any bytes as base64.');
  }
  for (const inner of Object.values(value)) requireJson(inner);
  return value;
}

/** A string as it is, and bytes as base64. Undefined for anything else. */
export function textOfData(data: unknown): string | undefined {
  if (typeof data === 'string') return data;
  if (data instanceof ArrayBuffer) return uint8ArrayToBase64(new Uint8Array(data));
  if (!ArrayBuffer.isView(data)) return undefined;
  return uint8ArrayToBase64(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
}
