import { z } from 'zod';
import { selectionSchema } from '#context';
import type { Envelope } from '#conversation';
import { decoderOf } from '../core/index.js';

export const inputKinds = ['instructions', 'tools', 'documents'] as const;
export type InputKind = (typeof inputKinds)[number];

/** Counts prompts from 1, so that the prompts between two events can be counted without reading them. */
const prompt = z.int();

/**
 * What the selection does not tell of the request: the options that it set, and whether it left the others to the
 * settings. Of a query, only that there was one.
 */
const askedSchema = z.object({
  keepTurns: z.int().optional(),
  recallTokens: z.int().optional(),
  store: z.boolean().optional(),
  hadQuery: z.literal(true).optional(),
  fromSettings: z.array(z.enum(['budget', 'strategy', 'model'])).optional(),
});

export type Asked = z.infer<typeof askedSchema>;

const schemas = {
  /** Content: what came with a request. Later prompts that come with the same refer to this event. */
  InputRecorded: z.object({ prompt, kind: z.enum(inputKinds) }),
  PromptRecorded: z.object({
    prompt,
    /** The conversation's revision when the prompt was built. */
    revision: z.int(),
    selection: selectionSchema,
    inputs: z.partialRecord(z.enum(inputKinds), z.int()),
    /** Receipts from before version 5 of the events lack it. */
    asked: askedSchema.optional(),
    digest: z.string(),
    /** From version 5, for the usage counts. See `originOf`. */
    origin: z.string().optional(),
    savedTokens: z.int().optional(),
  }),
};

type ReceiptEventType = keyof typeof schemas;

/** An event in the stream of receipts. Each append there ends with one `PromptRecorded`. */
export type ReceiptEvent<Type extends ReceiptEventType = ReceiptEventType> = {
  [T in Type]: Envelope & { readonly type: T; readonly data: z.infer<(typeof schemas)[T]> };
}[Type];

export type Receipt = ReceiptEvent<'PromptRecorded'>;

export const decodeReceiptEvent = decoderOf<ReceiptEvent>(schemas);

/** The events that hold what came with the prompt's request. */
export function inputsOf({ data }: Receipt): { kind: InputKind; revision: number }[] {
  return inputKinds.flatMap((kind) => {
    const revision = data.inputs[kind];
    return revision === undefined ? [] : { kind, revision };
  });
}

/** The first revision of the append that recorded the prompt. */
export function firstRevisionOf({ revision, data }: Receipt): number {
  const inputs = Object.values(data.inputs);
  let first = revision;
  while (inputs.includes(first - 1)) first--;
  return first;
}
