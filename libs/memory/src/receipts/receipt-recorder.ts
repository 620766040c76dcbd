import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { packSelection, type PromptInputs } from '#context';
import type { Stream } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { emptyTip, type Tip } from '../log/chain.js';
import { type Authorship, encodeEvents, type EncodedEvent, type UnsealedEvent } from '../log/event-codec.js';
import { retryingConflicts } from '../log/retry.js';
import { SerialQueue } from '../log/serial-queue.js';
import { Ports } from '../ports.js';
import type { BuiltPrompt } from '../prompts/build-prompt.js';
import { promptDigest } from './prompt-digest.js';
import { inputTexts, readInputs, type StoredInput } from './prompt-inputs.js';
import { decodeReceiptEvent, type Receipt } from './receipt-events.js';

type KnownInput = Omit<StoredInput, 'json'> & { readonly digest: string };

/** The end of a stream of receipts, with the inputs that the next prompt is likely to come with again. */
interface Ledger {
  readonly tip: Tip;
  readonly prompts: number;
  readonly inputs: readonly KnownInput[];
}

function digestOf(json: string): string {
  return createHash('sha256').update(json).digest('base64');
}

/** Makes a prompt's receipt durable. An app sends the same tools with every request, so they are stored once. */
@Injectable()
export class ReceiptRecorder {
  private readonly writers = new WeakMap<Stream, { readonly queue: SerialQueue; ledger?: Ledger }>();

  constructor(
    private readonly ports: Ports,
    conversations: Conversations,
  ) {
    // A ledger holds the keys and digests of inputs, which must not outlive them.
    conversations.erasures.on('erased', (stream) => delete this.writers.get(stream)?.ledger);
  }

  record(
    conversation: Conversation,
    actor: string,
    prompt: BuiltPrompt,
    inputs: PromptInputs,
  ): Promise<Receipt> {
    const { store, clock, randomBytes } = this.ports;
    const writer = this.writers.get(conversation.streams.events) ?? { queue: new SerialQueue() };
    this.writers.set(conversation.streams.events, writer);
    return writer.queue.run(() =>
      retryingConflicts(this.ports, async () => {
        const before = writer.ledger ?? (await this.load(conversation));
        // After any failure the end of the stream is unknown.
        writer.ledger = undefined;
        const unerased = before.inputs.filter(
          ({ revision }) => !conversation.state.inputErasures.isTouched(revision),
        );
        const authorship = { actor, now: clock.now(), randomBytes };
        const { events, receipt, ledger } = await entryFor(
          { ...before, inputs: unerased },
          prompt,
          inputs,
          authorship,
        );
        await store.log.append(conversation.streams.receipts, before.tip.revision, events);
        writer.ledger = ledger;
        return receipt;
      }),
    );
  }

  private async load(conversation: Conversation): Promise<Ledger> {
    const { store } = this.ports;
    const last = await store.log.readLast(conversation.streams.receipts);
    if (!last) return { tip: emptyTip, prompts: 0, inputs: [] };
    const event = decodeReceiptEvent(last);
    const inputs = event.type === 'PromptRecorded' ? await readInputs(store, conversation, event) : [];
    return {
      tip: { revision: last.revision, hash: last.hash, recordedAt: event.recordedAt },
      prompts: event.data.prompt,
      inputs: inputs.map(({ json, ...input }) => ({ ...input, digest: digestOf(json) })),
    };
  }
}

async function entryFor(
  before: Ledger,
  built: BuiltPrompt,
  inputs: PromptInputs,
  authorship: Authorship,
): Promise<{ events: EncodedEvent[]; receipt: Receipt; ledger: Ledger }> {
  const prompt = before.prompts + 1;
  const recordedAt = Math.max(authorship.now, before.tip.recordedAt);
  const events: EncodedEvent[] = [];
  const tip = (): Tip => {
    const { revision, hash } = events.at(-1) ?? before.tip;
    return { revision, hash, recordedAt };
  };

  const add = async (event: UnsealedEvent): Promise<void> => {
    events.push(...(await encodeEvents(tip(), [event], authorship)));
  };

  const used: KnownInput[] = [];
  for (const { kind, json } of inputTexts(inputs)) {
    const digest = digestOf(json);
    const known = before.inputs.find((input) => input.kind === kind && input.digest === digest);
    if (!known) await add({ type: 'InputRecorded', data: { prompt, kind }, content: json });
    const key = events.at(-1)?.key?.toString('latin1') ?? '';
    used.push(known ?? { kind, digest, revision: tip().revision, key });
  }

  const data = {
    prompt,
    revision: built.revision,
    selection: built.selection,
    inputs: Object.fromEntries(used.map(({ kind, revision }) => [kind, revision])),
    digest: promptDigest(
      { ...built, tools: inputs.tools },
      used.map(({ key }) => key),
    ),
  };
  await add({ type: 'PromptRecorded', data: { ...data, selection: packSelection(data.selection) } });
  const unused = before.inputs.filter(({ kind }) => inputs[kind] === undefined);
  return {
    events,
    receipt: { type: 'PromptRecorded', data, revision: tip().revision, recordedAt, actor: authorship.actor },
    ledger: { tip: tip(), prompts: prompt, inputs: [...used, ...unused] },
  };
}
