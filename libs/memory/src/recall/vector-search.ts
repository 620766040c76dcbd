import { giveWay } from '#pacing';
import { BestMatches, queryWaitMs, similarity, sketchOf } from '#recall';
import type { Indexed, Match, Sketches, Vector } from '#recall';
import { batchesOf, type Conversation, inBatches, inSteps } from '../core/index.js';
import type { VectorIndexer } from './vector-indexer.js';

const blocksPerStep = 8;
const vectorsPerRead = 256;
/** Sketches only estimate, so more vectors are read than are wanted. */
const overfetch = 1.5;

/** One query against the vectors of some conversations. */
export class VectorSearch {
  /** False once a conversation's sketches took too long to load. They go on loading for later searches. */
  isComplete = true;
  private readonly sketch: Int32Array;
  private readonly shortlist: BestMatches<Conversation>;

  constructor(
    private readonly indexer: VectorIndexer,
    private readonly query: Vector,
    private readonly limit: number,
  ) {
    this.sketch = sketchOf(query);
    this.shortlist = new BestMatches(Math.ceil(overfetch * limit));
  }

  async scan(conversation: Conversation, accepts: (message: Indexed) => boolean): Promise<void> {
    const loading = this.indexer.indexes.of(conversation);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, queryWaitMs, undefined)));
    const index = await Promise.race([loading, late]).finally(() => clearTimeout(timer));
    if (!index) this.isComplete = false;
    const blocks = (index?.blocks ?? []).toReversed();
    await inSteps(blocks, blocksPerStep, (block) => this.scanBlock(conversation, block, accepts));
  }

  scanBlock(conversation: Conversation, block: Sketches, accepts: (message: Indexed) => boolean): void {
    block.score(this.sketch, this.shortlist.from(conversation, accepts));
  }

  async bestFirst(): Promise<Match<Conversation>[]> {
    const holders = new Map<Conversation, number[]>();
    for (const { source, holder } of this.shortlist.bestFirst()) {
      holders.set(source, [...(holders.get(source) ?? []), holder]);
    }
    const matches = (await inBatches(holders, ([source, all]) => this.compare(source, all))).flat();
    return matches.sort((a, b) => b.score - a.score || b.revision - a.revision).slice(0, this.limit);
  }

  private async compare(source: Conversation, holders: readonly number[]): Promise<Match<Conversation>[]> {
    const matches: Match<Conversation>[] = [];
    for (const batch of batchesOf(holders, vectorsPerRead)) {
      for (const { vectors, ...indexed } of await this.indexer.read(source, batch)) {
        const score = Math.max(...vectors.map((vector) => similarity(vector, this.query)));
        matches.push({ ...indexed, source, score });
      }
      await giveWay();
    }
    return matches;
  }
}
