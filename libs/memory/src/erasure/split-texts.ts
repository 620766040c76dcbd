import type { MaskedCopy, Turn } from '#conversation';
import { maskAcrossChunks, mayBeChunk, type Pattern, restoreMessage } from '#messages';
import { type Conversation, isMessageEvent, type MessageEvent } from '../core/index.js';
import { copyOfMessage, scanContents } from './scan-contents.js';

interface Chunk {
  readonly event: MessageEvent;
  /** With what is masked so far. */
  json: string;
  isMaskedAcross?: true;
}

/**
 * Masked copies of the chunks of a turn's streamed replies, where the text runs from one chunk into the next.
 * `found` has, by revision, the copies that are masked for what each message holds by itself.
 */
export async function copiesOfSplitText(
  conversation: Conversation,
  { messages, superseded = [] }: Turn,
  pattern: Pattern,
  found: ReadonlyMap<number, MaskedCopy>,
): Promise<MaskedCopy[]> {
  const current = messages.map(({ revision }) => revision);
  const hasNeighbours = messages.some(
    (entry, at) => at > 0 && mayBeChunk(entry) && mayBeChunk(messages[at - 1]!),
  );
  if (!hasNeighbours && superseded.length === 0) return [];

  const recorded = [...current, ...superseded].sort((a, b) => a - b);
  const chunks = new Map<number, Chunk>();
  for await (const { event, json } of scanContents(conversation, recorded)) {
    if (isMessageEvent(event) && mayBeChunk(event.data))
      chunks.set(event.revision, { event, json: found.get(event.revision)?.content ?? json });
  }

  // Chunks that an edit has replaced are neighbours only in the log, and those that replaced them only in the turn.
  for (const order of superseded.length > 0 ? [current, recorded] : [current]) {
    for (const run of runsOf(order.map((revision) => chunks.get(revision)))) {
      const before = run.map(({ event, json }) => restoreMessage(event.data.format, json));
      for (const [at, masked] of maskAcrossChunks(before, pattern).entries())
        if (masked) Object.assign(run[at]!, { json: masked.json, isMaskedAcross: true });
    }
  }

  const copies: MaskedCopy[] = [];
  for (const { event, json, isMaskedAcross } of chunks.values())
    if (isMaskedAcross) copies.push(await copyOfMessage(event, restoreMessage(event.data.format, json)));
  return copies;
}

/** The stretches of two or more chunks in a row. */
function runsOf(chunks: readonly (Chunk | undefined)[]): Chunk[][] {
  const runs: Chunk[][] = [[]];
  for (const chunk of chunks) {
    if (chunk) runs.at(-1)!.push(chunk);
    else runs.push([]);
  }
  return runs.filter(({ length }) => length > 1);
}
