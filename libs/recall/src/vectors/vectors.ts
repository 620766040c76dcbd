import type { Message } from '#messages';
import type { Indexed } from '../ranking/match.js';
import { piecesOf, searchTextOf } from '../text.js';

/** About as much as small models were trained to read. */
export const pieceChars = 1_000;
const maxPieces = 8;
const headerBytes = 12;

/** A byte for each dimension. Only directions are compared, so the scale is not kept. */
export type Vector = Int8Array;

/** The vectors of one message, one for each piece of its text. */
export interface MessageVectors extends Omit<Indexed, 'holder'> {
  readonly vectors: readonly Vector[];
}

/** What is sent to the embedder. A tool's result is mostly data, which keywords find better. */
export function textsToEmbed(message: Message): string[] {
  const count = message.role === 'tool' ? 1 : maxPieces;
  const pieces = Array.from(piecesOf(searchTextOf(message).slice(0, (count + 1) * pieceChars), pieceChars));
  const label = message.speaker === undefined ? '' : `${message.speaker.slice(0, 64)}: `;
  return pieces
    .filter((piece) => piece.trim() !== '')
    .slice(0, count)
    .map((piece) => label + piece);
}

export function quantize(embedding: ArrayLike<number>): Vector {
  const values = Float64Array.from(embedding);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return new Int8Array(values.map((value) => Math.round((127 * value) / largest)));
}

/** The cosine, or 0 where the two cannot be compared. */
export function similarity(a: Vector, b: Vector): number {
  if (a.length !== b.length) return 0;
  let [product, normA, normB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    product += a[at]! * b[at]!;
    normA += a[at]! * a[at]!;
    normB += b[at]! * b[at]!;
  }
  return product / Math.sqrt(normA * normB) || 0;
}

export function packVectors({ revision, turn, vectors }: MessageVectors): Buffer {
  const header = Buffer.alloc(headerBytes);
  [revision, turn, vectors.length].forEach((value, index) => header.writeUInt32LE(value, 4 * index));
  return Buffer.concat([header, ...vectors.map((vector) => Buffer.from(vector))]);
}

export function unpackVectors(bytes: Buffer): MessageVectors {
  const count = bytes.readUInt32LE(8);
  const size = Math.floor((bytes.length - headerBytes) / count);
  const vectorAt = (index: number): Vector =>
    new Int8Array(bytes.buffer, bytes.byteOffset + headerBytes + index * size, size);
  const vectors = Array.from({ length: count }, (_, index) => vectorAt(index));
  return { revision: bytes.readUInt32LE(0), turn: bytes.readUInt32LE(4), vectors };
}
