import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { packSelection, type PromptInputs } from '#context';
import { Caches, emptyTip, encodeEvents, Locks, Ports, retryingConflicts } from '../core/index.js';
import type {
  Authorship,
  BoundedCache,
  Conversation,
  EncodedEvent,
  Tip,
  UnsealedEvent,
} from '../core/index.js';
import { type BuiltPrompt, promptDigest } from './prompt-digest.js';
import { inputTexts, readInputs, type StoredInput } from './prompt-inputs.js';
import { type Asked, decodeReceiptEvent, type Receipt } from './receipt-events.js';
import { originOf } from './receipt-origin.js';

const bytesPerPart = 384;

type PromptToRecord = BuiltPrompt & { readonly savedTokens: number; readonly asked: Asked };

type KnownInput = Omit<StoredInput, 'json'> & { readonly digest: string };

/** The end of a stream of receipts, with the inputs that the next prompt is likely to come with again. */
interface StreamEnd {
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
  private readonly locks = new Locks();
  /** Saves reading the last receipt before each new one. It holds the keys and digests of inputs. */
  private readonly ends: BoundedCache<number, StreamEnd>;

  constructor(
    private readonly ports: Ports,
    caches: Caches,
  ) {
    this.ends = caches.withText({
      share: 1 / 16,
      bytesOf: ({ inputs }) => bytesPerPart * (1 + inputs.length),
    });
  }

  record(
    conversation: Conversation,
    actor: string,
    prompt: PromptToRecord,
    inputs: PromptInputs,
  ): Promise<Receipt> {
    const { store, clock, randomBytes } = this.ports;
    const { id } = conversation.streams.events;
    return this.locks.run(id, () =>
      retryingConflicts(this.ports, async () => {
        const before = this.ends.get(id) ?? (await this.load(conversation));
        // After any failure the end of the stream is unknown.
        this.ends.delete(id);
        const unerased = before.inputs.filter(
          ({ revision }) => !conversation.state.inputErasures.isErasedOrMasked(revision),
        );
        const authorship = { actor, now: clock.now(), randomBytes };
        const { events, receipt, end } = await receiptEvents(
          { ...before, inputs: unerased },
          { ...prompt, origin: originOf(store, conversation.streams) },
          inputs,
          authorship,
        );
        await store.log.append(conversation.streams.receipts, before.tip.revision, events);
        this.ends.set(id, end);
        return receipt;
      }),
    );
  }

  private async load(conversation: Conversation): Promise<StreamEnd> {
    const last = await conversation.store.log.readLast(conversation.streams.receipts);
    if (!last) return { tip: emptyTip, prompts: 0, inputs: [] };
    const event = decodeReceiptEvent(last);
    const inputs = event.type === 'PromptRecorded' ? await readInputs(conversation, event) : [];
    return {
      tip: { revision: last.revision, hash: last.hash, recordedAt: event.recordedAt },
      prompts: event.data.prompt,
      inputs: inputs.map(({ json, ...input }) => ({ ...input, digest: digestOf(json) })),
    };
  }
}

async function receiptEvents(
  before: StreamEnd,
  built: PromptToRecord & { readonly origin: string },
  inputs: PromptInputs,
  authorship: Authorship,
): Promise<{ events: EncodedEvent[]; receipt: Receipt; end: StreamEnd }> {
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
    asked: built.asked,
    digest: promptDigest(
      { ...built, tools: inputs.tools },
      used.map(({ key }) => key),
    ),
    origin: built.origin,
    savedTokens: built.savedTokens,
  };
  await add({ type: 'PromptRecorded', data: { ...data, selection: packSelection(data.selection) } });
  const unused = before.inputs.filter(({ kind }) => inputs[kind] === undefined);
  return {
    events,
    receipt: { type: 'PromptRecorded', data, revision: tip().revision, recordedAt, actor: authorship.actor },
    end: { tip: tip(), prompts: prompt, inputs: [...used, ...unused] },
  };
}
