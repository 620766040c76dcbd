import type { Case } from '../cases/case.js';
import { readCases } from '../cases/read-cases.js';
import type { Setup } from '../prompts/prompt.js';
import type { Run } from '../prompts/scratch-conversation.js';
import { spread } from '../prompts/spread.js';
import type { DataName } from './data-files.js';
import type { Row } from './rows.js';

export interface SuiteRun extends Run {
  readonly pathOf: (name: DataName) => string;
  readonly setupOf: (budget: number, query: 'query' | 'no query') => Setup;
  /** Whether recall has vectors, which raises some goals. */
  readonly hasEmbedder: boolean;
  readonly concurrency: number;
}

export interface Sample {
  readonly cases: readonly Case[];
  /** How many of the file's cases the benchmark can use. */
  readonly available: number;
  /** The indexes of the cases on which weights were chosen. */
  readonly tuned: ReadonlySet<number>;
}

export interface Benchmark {
  readonly data: DataName;
  /** Other files that it reads. */
  readonly filler?: readonly DataName[];
  /** Default: every case of the file. */
  readonly includes?: (tested: Case) => boolean;
  /** How many cases it takes without `--limit`, where all would be too slow. */
  readonly sampleSize?: number;
  readonly isTuned?: (tested: Case) => boolean;
  measure(run: SuiteRun, sample: Sample): Promise<Row[]>;
}

/** Spread over the file, and over its tuned and held-out parts in proportion, since files are sorted by topic. */
export async function sampleOf(
  path: string,
  { includes = () => true, isTuned, sampleSize }: Benchmark,
  limit = sampleSize,
): Promise<Sample> {
  const all = (await readCases([path])).filter(includes);
  const tuned = new Set(all.filter((tested) => isTuned?.(tested)).map(({ index }) => index));
  const byPart = all.toSorted((a, b) => Number(tuned.has(b.index)) - Number(tuned.has(a.index)));
  const cases = spread(byPart, limit ?? all.length).sort((a, b) => a.index - b.index);
  return { cases, available: all.length, tuned };
}
