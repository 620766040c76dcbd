import { Injectable } from '@nestjs/common';
import { revisionOfId, unknownId } from '#conversation';
import type { EventLog } from '#store';
import { type Conversation, pagesOf, Ports, Projector, revisionAt } from '../core/index.js';
import { decodeReceiptEvent, type Receipt } from './receipt-events.js';

const eventsPerStepBack = 128;

/** Revisions of the stream of receipts, both inclusive. */
export interface ReceiptRun {
  readonly first: number;
  readonly last: number;
}

export async function* receiptsWithin(
  log: EventLog,
  { streams }: Conversation,
  { first, last }: ReceiptRun,
): AsyncGenerator<Receipt> {
  for await (const page of pagesOf(log, streams.receipts, { from: first, to: last })) {
    for (const stored of page) {
      const event = decodeReceiptEvent(stored);
      if (event.type === 'PromptRecorded') yield event;
    }
  }
}

/** Reads the receipts of a conversation. */
@Injectable()
export class ReceiptLog {
  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
  ) {}

  async find(conversation: Conversation, receiptId: string, path?: string): Promise<Receipt> {
    const revision = revisionOfId(conversation.state, 'receipt', receiptId);
    if (revision !== undefined) {
      for await (const receipt of this.within(conversation, { first: revision, last: revision }))
        return receipt;
    }
    throw unknownId('receipt', path);
  }

  /** The receipt that a reply names, if it names one. */
  async revisionOf(
    conversation: Conversation,
    receiptId: string | undefined,
    path?: string,
  ): Promise<number | undefined> {
    return receiptId === undefined ? undefined : (await this.find(conversation, receiptId, path)).revision;
  }

  within(conversation: Conversation, run: ReceiptRun): AsyncGenerator<Receipt> {
    return receiptsWithin(this.ports.store.log, conversation, run);
  }

  async *backWithin(conversation: Conversation, run: ReceiptRun): AsyncGenerator<Receipt> {
    const head = (await this.ports.store.log.readLast(conversation.streams.receipts))?.revision ?? 0;
    for (let last = Math.min(run.last, head); last >= run.first; last -= eventsPerStepBack) {
      const first = Math.max(run.first, last - eventsPerStepBack + 1);
      const receipts: Receipt[] = [];
      for await (const receipt of this.within(conversation, { first, last })) receipts.push(receipt);
      yield* receipts.reverse();
    }
  }

  /** Oldest first. */
  async newest(conversation: Conversation, count: number): Promise<Receipt[]> {
    const receipts: Receipt[] = [];
    for await (const receipt of this.backWithin(conversation, { first: 1, last: Infinity })) {
      if (receipts.push(receipt) === count) break;
    }
    return receipts.reverse();
  }

  async during(
    { streams }: Conversation,
    { since, until }: { since?: number; until?: number },
  ): Promise<ReceiptRun> {
    const at = (time: number): Promise<number> =>
      revisionAt(this.ports.store.log, { stream: streams.receipts, decode: decodeReceiptEvent }, time);
    return {
      first: since === undefined ? 1 : (await at(since - 1)) + 1,
      last: until === undefined ? Infinity : await at(until),
    };
  }

  /** The receipts of the prompts that used any of the summary revisions that these events published. */
  usingSummaries({ streams }: Conversation, published: readonly number[]): Promise<ReceiptRun[]> {
    return this.projector.read((projections) =>
      projections.promptsUsingSummaries(streams.events.id, published),
    );
  }

  async countUsingSummaries(conversation: Conversation, published: readonly number[]): Promise<number> {
    const runs = await this.usingSummaries(conversation, published);
    const ends = [...new Set(runs.flatMap(({ first, last }) => [first, last]))];
    const events = await this.ports.store.log.readEach(conversation.streams.receipts, ends);
    const prompts = new Map(
      events.map((stored) => [stored.revision, decodeReceiptEvent(stored).data.prompt]),
    );
    return runs.reduce(
      (count, { first, last }) => count + (prompts.get(last) ?? 0) - (prompts.get(first) ?? 0) + 1,
      0,
    );
  }
}
