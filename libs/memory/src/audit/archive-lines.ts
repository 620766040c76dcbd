import { z } from 'zod';
import type { NewEvent } from '#store';
import { keyBytes, nonceBytes, type OpenedEvent, seal } from '../core/index.js';
import { type StreamName, streamNames } from './log-check.js';

// An archive is an opening line, a line for each event of both streams, and a closing line.
// The chain covers sealed bytes, so a line with readable text has the key and the nonce that seal it again.

export const archiveVersion = 1;

export const openingSchema = z.object({
  archive: z.literal('turnlog'),
  version: z.int().min(1),
  conversationId: z.string(),
});

export const closingSchema = z.object({
  end: z.literal(true),
  headHash: z.string(),
  receiptsHeadHash: z.string(),
});

const bytes = (length: number): z.ZodType<Buffer, string> =>
  z
    .base64()
    .transform((text) => Buffer.from(text, 'base64'))
    .refine((buffer) => buffer.length === length);

export const eventLineSchema = z.object({
  stream: z.enum(streamNames),
  revision: z.int(),
  type: z.string(),
  header: z.string(),
  hash: z.hex().length(64),
  opened: z.object({ content: z.string(), key: bytes(keyBytes), nonce: bytes(nonceBytes) }).optional(),
  /** The sealed bytes in base64, where the text is erased. */
  sealed: z.string().optional(),
});

export function eventLine(
  stream: StreamName,
  { stored, opened }: OpenedEvent,
): z.input<typeof eventLineSchema> {
  const { revision, type, header, hash, sealed } = stored;
  const line = { stream, revision, type, header: header.toString(), hash: hash.toString('hex') };
  if (!opened || !sealed) return { ...line, sealed: sealed?.toString('base64') };
  const nonce = sealed.toString('base64', 0, nonceBytes);
  return { ...line, opened: { content: opened.plain.toString(), key: opened.key.toString('base64'), nonce } };
}

export function eventFrom({
  revision,
  type,
  header,
  hash,
  opened,
  sealed,
}: z.output<typeof eventLineSchema>): NewEvent {
  const event = { revision, type, header: Buffer.from(header), hash: Buffer.from(hash, 'hex') };
  if (opened)
    return { ...event, sealed: seal(Buffer.from(opened.content), opened.key, opened.nonce), key: opened.key };
  return { ...event, sealed: sealed === undefined ? undefined : Buffer.from(sealed, 'base64') };
}
