import { z } from 'zod';
import type { PromptInputs } from '#context';
import type { Store } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { openEvents } from '../log/read-stream.js';
import { type InputKind, inputKinds, type Receipt } from './receipt-events.js';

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
  store: Store,
  { state, streams }: Conversation,
  { data }: Receipt,
): Promise<StoredInput[]> {
  const inputs: StoredInput[] = [];
  for (const kind of inputKinds) {
    const revision = data.inputs[kind];
    if (revision === undefined || state.inputErasures.isTouched(revision)) continue;
    const opened = (await openEvents(store, streams.receipts, [revision]))[0]?.opened;
    if (opened)
      inputs.push({ kind, revision, json: opened.plain.toString(), key: opened.key.toString('latin1') });
  }
  return inputs;
}
