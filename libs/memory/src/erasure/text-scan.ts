import { findOccurrence, type MaskedCopy, type Occurrence } from '#conversation';
import { maskJson, maskMessage, mayBeChunk, type Pattern, restoreMessage } from '#messages';
import {
  type Content,
  type Conversation,
  holdsMessage,
  isMessageEvent,
  lastRevision,
} from '../core/index.js';
import { scanInputs } from '../receipts/prompt-inputs.js';
import { copyOfMessage, revisionsAfter, scanContents } from './scan-contents.js';
import { copiesOfSplitText } from './split-texts.js';

/**
 * Finds a text in everything that a conversation has sealed. It goes on from where it stopped, so the long part
 * can run while others write, and only the rest holds them up.
 */
export class TextScan {
  occurrences: Occurrence[] = [];
  private readonly inputs: number[] = [];
  private scanned = 0;
  private scannedReceipts = 0;
  private lastErasure: number;

  constructor(
    private readonly conversation: Conversation,
    private readonly pattern: Pattern,
  ) {
    this.lastErasure = conversation.lastErasure;
  }

  /** The inputs of recorded prompts that hold the text. */
  get receiptRevisions(): number[] {
    return this.inputs.filter(
      (revision) => !this.conversation.state.inputErasures.isErasedOrMasked(revision),
    );
  }

  async catchUp(): Promise<void> {
    await this.scanReceipts();
    const { conversation } = this;
    while (this.scanned < conversation.state.head.revision) {
      // Another erasure has changed texts that the masked copies so far were made from.
      if (this.lastErasure !== conversation.lastErasure) {
        this.lastErasure = conversation.lastErasure;
        this.scanned = 0;
        this.occurrences = [];
      }
      const revisions = revisionsAfter(this.scanned, conversation);
      const turnsWithChunks = new Set<number>();
      for await (const content of scanContents(conversation, revisions)) {
        const found = await this.occurrenceIn(content);
        if (found) this.occurrences.push(found);
        const { event } = content;
        if (isMessageEvent(event) && mayBeChunk(event.data)) turnsWithChunks.add(event.data.turn);
      }
      if (turnsWithChunks.size > 0) await this.findSplitText(turnsWithChunks, revisions.at(-1)!);
      this.scanned += revisions.length;
    }
  }

  private async occurrenceIn({ event, json }: Content): Promise<Occurrence | undefined> {
    if (!holdsMessage(event)) return findOccurrence(event, json, this.pattern);
    const masked = maskMessage(restoreMessage(event.data.format, json), this.pattern);
    return masked && { copy: await copyOfMessage(event, masked) };
  }

  private async findSplitText(turns: Iterable<number>, lastScanned: number): Promise<void> {
    const { conversation, pattern } = this;
    const copies = new Map<number, MaskedCopy>();
    for (const found of this.occurrences) if ('copy' in found) copies.set(found.copy.of, found.copy);
    for (const number of turns) {
      const turn = conversation.state.transcript.get(number);
      const split = turn ? await copiesOfSplitText(conversation, turn, pattern, copies) : [];
      // A chunk that was appended during the scan is masked with the next batch.
      if (split.every((copy) => copy.of <= lastScanned)) for (const copy of split) copies.set(copy.of, copy);
    }
    const summaries = this.occurrences.filter((found) => 'summaryId' in found);
    this.occurrences = [...Array.from(copies.values(), (copy) => ({ copy })), ...summaries];
  }

  private async scanReceipts(): Promise<void> {
    const { store, streams } = this.conversation;
    const last = await lastRevision(store.log, streams.receipts);
    const rest = { first: this.scannedReceipts + 1, last };
    for await (const { event, json } of scanInputs(this.conversation, rest)) {
      if (maskJson(json, this.pattern) !== undefined) this.inputs.push(event.revision);
    }
    this.scannedReceipts = last;
  }
}
