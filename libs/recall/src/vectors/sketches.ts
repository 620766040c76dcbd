import type { Collector, Indexed } from '../ranking/match.js';
import type { MessageVectors, Vector } from './vectors.js';

/** The signs of a vector, a bit for each dimension. The more two vectors share, the smaller their angle. */
export function sketchOf(vector: Vector): Int32Array {
  const sketch = new Int32Array(Math.ceil(vector.length / 32));
  for (let at = 0; at < vector.length; at++) if (vector[at]! > 0) sketch[at >> 5]! |= 1 << at;
  return sketch;
}

function bitsIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/**
 * The sketches of some messages, at an eighth of the size of their vectors. These stay in RAM, and select
 * the few vectors that are worth reading from the store.
 */
export class Sketches {
  static readonly empty = Sketches.of([]);

  private constructor(
    readonly revisions: Uint32Array,
    readonly holders: Uint32Array,
    private readonly turns: Uint32Array,
    /** For each message the number of its sketches and the length of one, then the sketches. */
    private readonly words: Int32Array,
  ) {}

  static of(messages: readonly (Indexed & MessageVectors)[]): Sketches {
    const words = messages.flatMap(({ vectors }) => {
      const sketches = vectors.map(sketchOf);
      const width = Math.min(...sketches.map(({ length }) => length));
      return [sketches.length, width, ...sketches.flatMap((sketch) => [...sketch.subarray(0, width)])];
    });
    const column = (name: keyof Indexed): Uint32Array =>
      Uint32Array.from(messages, (message) => message[name]);
    return new Sketches(column('revision'), column('holder'), column('turn'), Int32Array.from(words));
  }

  get size(): number {
    return this.revisions.length;
  }

  get byteLength(): number {
    return 3 * this.revisions.byteLength + this.words.byteLength;
  }

  concat(later: Sketches): Sketches {
    const column = (): Uint32Array => new Uint32Array(this.size + later.size);
    const words = new Int32Array(this.words.length + later.words.length);
    const both = new Sketches(column(), column(), column(), words);
    for (const name of ['revisions', 'holders', 'turns', 'words'] as const) {
      both[name].set(this[name]);
      both[name].set(later[name], this[name].length);
    }
    return both;
  }

  /** Scores each message by the bits that its closest sketch shares with the query's. */
  score(query: Int32Array, best: Collector): void {
    const { revisions, holders, turns, words } = this;
    const threshold = best.threshold();
    for (let place = 0, at = 0; place < revisions.length; place++) {
      const count = words[at++]!;
      const width = words[at++]!;
      let score = 0;
      for (let sketch = 0; sketch < count; sketch++, at += width) {
        if (width !== query.length) continue;
        let shared = 0;
        for (let word = 0; word < width; word++) shared += bitsIn(~(words[at + word]! ^ query[word]!));
        score = Math.max(score, shared);
      }
      if (score <= threshold) continue;
      best.offer({ revision: revisions[place]!, holder: holders[place]!, turn: turns[place]! }, score, place);
    }
  }
}
