import { Injectable } from '@nestjs/common';
import { revisionOfId, unknownId } from '#conversation';
import { type Conversation, lastRevision, pagesOf, Projector, revisionAt } from '../core/index.js';
import { decodeReceiptEvent, type Receipt } from './receipt-events.js';

const eventsPerStepBack = 128;

/** Revisions of the stream of receipts, both inclusive. */
export interface ReceiptRun {
  readonly first: number;
  readonly last: number;
}

export async function* receiptsWithin(
  { store, streams }: Conversation,
  { first, last }: ReceiptRun,
): AsyncGenerator<Receipt> {
  for await (const page of pagesOf(store.log, streams.receipts, { from: first, to: last })) {
    for (const stored of page) {
      const event = decodeReceiptEvent(stored);
      if (event.type === 'PromptRecorded') yield event;
    }
  }
}

export async function* receiptsNewestFirst(
  conversation: Conversation,
  run: ReceiptRun,
): AsyncGenerator<Receipt> {
  const end = await lastRevision(conversation.store.log, conversation.streams.receipts);
  for (let last = Math.min(run.last, end); last >= run.first; last -= eventsPerStepBack) {
    const first = Math.max(run.first, last - eventsPerStepBack + 1);
    const receipts: Receipt[] = [];
    for await (const receipt of receiptsWithin(conversation, { first, last })) receipts.push(receipt);
    yield* receipts.reverse();
  }
}

/** The last `count` receipts, oldest first. */
export async function latestReceipts(conversation: Conversation, count: number): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  for await (const receipt of receiptsNewestFirst(conversation, { first: 1, last: Infinity })) {
    if (receipts.push(receipt) === count) break;
  }
  return receipts.reverse();
}

export async function lastReceipt({ store, streams }: Conversation): Promise<Receipt | undefined> {
  const stored = await store.log.readLast(streams.receipts);
  const event = stored && decodeReceiptEvent(stored);
  return event?.type === 'PromptRecorded' ? event : undefined;
}

export async function findReceipt(
  conversation: Conversation,
  receiptId: string,
  path?: string,
): Promise<Receipt> {
  const revision = revisionOfId(conversation.state, 'receipt', receiptId);
  if (revision !== undefined) {
    for await (const receipt of receiptsWithin(conversation, { first: revision, last: revision }))
      return receipt;
  }
  throw unknownId('receipt', path);
}

/** The revision of the receipt that a reply names, if it names one. */
export async function receiptRevisionOf(
  conversation: Conversation,
  receiptId: string | undefined,
  path?: string,
): Promise<number | undefined> {
  return receiptId === undefined ? undefined : (await findReceipt(conversation, receiptId, path)).revision;
}

export async function receiptsDuring(
  { store, streams }: Conversation,
  { since, until }: { since?: number; until?: number },
): Promise<ReceiptRun> {
  const at = (time: number): Promise<number> =>
    revisionAt(store.log, { stream: streams.receipts, decode: decodeReceiptEvent }, time);
  return {
    first: since === undefined ? 1 : (await at(since - 1)) + 1,
    last: until === undefined ? Infinity : await at(until),
  };
}

/** Finds the prompts that used any of some summary revisions. Those are given as the events that published them. */
@Injectable()
export class SummaryUses {
  constructor(private readonly projector: Projector) {}

  receipts({ streams }: Conversation, published: readonly number[]): Promise<ReceiptRun[]> {
    return this.projector.read((projections) =>
      projections.promptsUsingSummaries(streams.events.id, published),
    );
  }

  async count(conversation: Conversation, published: readonly number[]): Promise<number> {
    return countPrompts(conversation, await this.receipts(conversation, published));
  }
}

export async function countPrompts(conversation: Conversation, runs: readonly ReceiptRun[]): Promise<number> {
  const ends = [...new Set(runs.flatMap(({ first, last }) => [first, last]))];
  const events = await conversation.store.log.readEach(conversation.streams.receipts, ends);
  const prompts = new Map(events.map((stored) => [stored.revision, decodeReceiptEvent(stored).data.prompt]));
  return runs.reduce(
    (count, { first, last }) => count + (prompts.get(last) ?? 0) - (prompts.get(first) ?? 0) + 1,
    0,
  );
}
