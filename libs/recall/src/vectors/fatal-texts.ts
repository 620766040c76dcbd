import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { halvesOf, meanOf, probeText, shortestCutChars } from '../embedders/around-refusals.js';
import { RateLimited } from '../embedders/embedder.js';

type Embeddings = ArrayLike<number>[];

/** One call of the embedder. It rejects where that is down, and with `TooSlow` where it hangs. */
export type Embed = (texts: readonly string[]) => Promise<Embeddings>;

export class TooSlow extends Error {}

/** How many strikes it takes to send a batch text by text or a text in halves, and to give up a short text. */
const strikesTo = { split: 1, giveUp: 6 };
const maxSuspects = 1_000;

/**
 * Gets past a text that hangs or crashes the embedder each time, which at first looks like any outage. What was sent
 * at a failure is a suspect, and its retries follow probes. It gets a strike where the embedder answers those, and then
 * hangs on the suspect or is down after it. One success clears it.
 */
export class FatalTexts {
  /** By `keyOf`. The oldest are forgotten first. */
  private readonly strikes = new LRUCache<string, number>({ max: maxSuspects });

  /** As `embed`, with an empty vector for a text that was given up. */
  async embedAround(embed: Embed, texts: readonly string[], signal: AbortSignal): Promise<Embeddings> {
    const [text = ''] = texts;
    const canSplit = texts.length > 1 || text.length > shortestCutChars;
    const strikes = this.strikes.peek(keyOf(texts)) ?? 0;
    if (strikes < (canSplit ? strikesTo.split : strikesTo.giveUp)) return this.attempt(embed, texts, signal);
    if (!canSplit) return [[]];

    const pieces = texts.length > 1 ? texts : halvesOf(text);
    const vectors: Embeddings = [];
    for (const piece of pieces) vectors.push(...(await this.embedAround(embed, [piece], signal)));
    if (texts.length === 1)
      return [meanOf(pieces.map((half, at) => ({ text: half, outcome: Array.from(vectors[at]!) })))];
    this.strikes.delete(keyOf(texts));
    return vectors;
  }

  private async attempt(embed: Embed, texts: readonly string[], signal: AbortSignal): Promise<Embeddings> {
    const key = keyOf(texts);
    const strikes = this.strikes.peek(key);
    // Each strike adds a probe, or a server that always dies at its second request would frame any text.
    const probeCount = strikes === undefined ? 0 : strikes + 1;
    for (let probes = 0; probes < probeCount; probes++) await embed([probeText()]);
    try {
      const vectors = await embed(texts);
      this.strikes.delete(key);
      return vectors;
    } catch (error) {
      if (signal.aborted || error instanceof RateLimited) throw error;
      if (strikes === undefined) this.strikes.set(key, 0);
      else if (error instanceof TooSlow || (await isDown(embed))) this.strikes.set(key, strikes + 1);
      throw error;
    }
  }
}

/** A batch is known by its first text, since it grows with its conversation between two tries. */
function keyOf(texts: readonly string[]): string {
  const kind = texts.length > 1 ? 'batch' : 'text';
  return createHash('sha256').update(`${kind} ${texts[0]}`).digest('base64');
}

function isDown(embed: Embed): Promise<boolean> {
  return embed([probeText()]).then(
    () => false,
    (error) => !(error instanceof RateLimited),
  );
}
