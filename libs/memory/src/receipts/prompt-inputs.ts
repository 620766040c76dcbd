import { z } from 'zod';
import type { PromptInputs } from '#context';
import { giveWay } from '#pacing';
import { type Conversation, openEvents, pagesOf, textOf } from '../core/index.js';
import { decodeReceiptEvent, inputKinds, inputsOf } from './receipt-events.js';
import type { InputKind, Receipt, ReceiptEvent } from './receipt-events.js';
import type { ReceiptRun } from './receipt-log.js';

const documentsSchema = z.array(z.object({ id: z.string(), text: z.string() }));

export interface StoredInput {
  readonly kind: InputKind;
  readonly revision: number;
  readonly json: string;
  /** As latin1 text. */
  readonly key: string;
}

/** Each input that the request has, as the JSON text that is sealed. */
export function inputTexts(inputs: PromptInputs): { kind: InputKind; json: string }[] {
  return inputKinds.flatMap((kind) => {
    if (inputs[kind] === undefined) return [];
    return { kind, json: kind === 'tools' ? (inputs.tools ?? '') : JSON.stringify(inputs[kind]) };
  });
}

export function inputsFrom(stored: readonly StoredInput[]): PromptInputs {
  const [instructions, tools, documents] = inputKinds.map(
    (kind) => stored.find((input) => input.kind === kind)?.json,
  );
  return {
    instructions: instructions && z.string().parse(JSON.parse(instructions)),
    tools,
    documents: documents === undefined ? undefined : documentsSchema.parse(JSON.parse(documents)),
  };
}

/** The inputs of a recorded prompt that have not been erased. */
export async function readInputs(
  { store, state, streams }: Conversation,
  receipt: Receipt,
): Promise<StoredInput[]> {
  const inputs: StoredInput[] = [];
  for (const { kind, revision } of inputsOf(receipt)) {
    if (state.inputErasures.isErasedOrMasked(revision)) continue;
    const [input] = await openEvents(store, streams.receipts, [revision]);
    if (!input?.opened) continue;
    const json = textOf(decodeReceiptEvent(input.stored), input.opened);
    inputs.push({ kind, revision, json, key: input.opened.key.toString('latin1') });
  }
  return inputs;
}

/** Every input in the run that has not been erased. One can be as large as a request, so they are read singly. */
export async function* scanInputs(
  { store, state, streams }: Conversation,
  { first, last }: ReceiptRun,
): AsyncGenerator<{ event: ReceiptEvent<'InputRecorded'>; json: string }> {
  for await (const page of pagesOf(store.log, streams.receipts, { from: first, to: last })) {
    for (const event of page.filter(({ type }) => type === 'InputRecorded').map(decodeReceiptEvent)) {
      await giveWay();
      const opened = (await openEvents(store, streams.receipts, [event.revision]))[0]?.opened;
      if (event.type === 'InputRecorded' && opened && !state.inputErasures.isErasedOrMasked(event.revision))
        yield { event, json: textOf(event, opened) };
    }
  }
}
