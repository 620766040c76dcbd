import type { z } from 'zod';
import type { Attachment, Entry, Reasoning } from '../../content/entry.js';
import type { JsonObject } from '../../content/json.js';

/** All that Turnlog knows about one format. */
export interface Codec {
  readonly schema: z.ZodType;
  readonly longestCallId: number;
  /** The most calls that one message may hold. */
  readonly mostCalls: number;
  /** Reads a message that passed the schema. */
  read(message: JsonObject): Entry[];
  /** Writes an entry whose sources are all of this format, and whose other parts it carries. */
  write(entry: Entry): object[];
  /** Whether it can express an attachment from another format, in a user message or a result. */
  carriesAttachment(attachment: Attachment): boolean;
  /** Whether its provider accepts this reasoning. A `source` is of this format. */
  carriesReasoning(reasoning: Reasoning): boolean;
}

/** Stored JSON goes back to its provider as the provider's own type, with whatever fields it had. */
export function asSent<T>(source: JsonObject): T {
  return source as T;
}
