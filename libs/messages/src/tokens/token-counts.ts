import { Buffer } from 'node:buffer';

/** A count that reads more than this takes over a few milliseconds, and is handed to a worker thread. */
const longJobBytes = 64 * 1024;
/** How many characters one run of synchronous work may count before it is interrupted. */
const charactersPerRun = 64 * 1024;
/** Each further run looks all earlier counts up, so it may count this much more for each of them. */
const charactersPerEarlierCount = 16;

/** One count, or one cut, of a text. It is plain data, so that another thread can do it. */
export type CountJob = { readonly encoding: string; readonly text: string } & (
  { readonly kind: 'text' | 'tools' } | { readonly kind: 'cut'; readonly maxTokens: number }
);

/** Does a job, or gives undefined where that would take reading more than `maxBytes`. */
type JobWork = (maxBytes: number) => number | undefined;

/** How interrupted work goes on. */
export interface CountingHost {
  /** Lets other requests run. */
  readonly pause: () => Promise<void>;
  readonly countElsewhere: (job: CountJob) => Promise<number>;
}

class Interruption extends Error {
  /** Without a `longJob`, the work has only used up its share. */
  constructor(readonly longJob?: CountJob) {
    super('Counting was interrupted.');
  }
}

/** Set only while a `TokenCounts` runs synchronous work. */
let runJob: ((job: CountJob, work: JobWork) => number) | undefined;

/** Does the job at once, unless a `TokenCounts` is running the caller. */
export function performJob(job: CountJob, work: JobWork): number {
  return runJob ? runJob(job, work) : work(Infinity)!;
}

/** Whether the text has at most `maxBytes` in UTF-8. Most are too short to need measuring. */
export function isWithin(text: string, maxBytes: number): boolean {
  return 3 * text.length <= maxBytes || (text.length <= maxBytes && Buffer.byteLength(text) <= maxBytes);
}

function withRunner<Result>(runner: typeof runJob, work: () => Result): Result {
  const outer = runJob;
  runJob = runner;
  try {
    return work();
  } finally {
    runJob = outer;
  }
}

/** Jobs with the same key give the same result for the same text. */
function keyOf(job: CountJob): string {
  if (job.kind === 'text') return job.encoding;
  return job.kind === 'cut' ? `${job.encoding} cut to ${job.maxTokens}` : `${job.encoding} tools`;
}

/**
 * Lets synchronous code, such as rendering, count any amount of text without holding the event loop. The code is
 * interrupted by an exception once it has counted its share, or when it needs a long count. It then runs again, with
 * all counts so far known. So it must be safe to repeat, and must not catch every exception.
 *
 * An instance holds the texts that it has counted, so it should live no longer than one request.
 */
export class TokenCounts {
  private readonly byKey = new Map<string, Map<string, number>>();
  private size = 0;

  /** Undefined where the work has too much to count in one run. */
  atOnce<Result extends object>(work: () => Result): Result | undefined {
    const result = this.attempt(work);
    return result instanceof Interruption ? undefined : result;
  }

  async run<Result>(work: () => Result, host: CountingHost): Promise<Result> {
    for (;;) {
      const result = this.attempt(work);
      if (!(result instanceof Interruption)) return result;
      if (result.longJob) this.set(result.longJob, await host.countElsewhere(result.longJob));
      else await host.pause();
    }
  }

  get(job: CountJob): number | undefined {
    return this.byKey.get(keyOf(job))?.get(job.text);
  }

  set(job: CountJob, result: number): void {
    const key = keyOf(job);
    this.byKey.set(key, (this.byKey.get(key) ?? new Map<string, number>()).set(job.text, result));
    this.size += 1;
  }

  private attempt<Result>(work: () => Result): Result | Interruption {
    let charactersLeft = charactersPerRun + charactersPerEarlierCount * this.size;
    const runner: typeof runJob = (job, jobWork) => {
      const known = this.get(job);
      if (known !== undefined) return known;
      if (charactersLeft <= 0) throw new Interruption();
      const result = withRunner(undefined, () => jobWork(longJobBytes));
      if (result === undefined) throw new Interruption(job);
      // A cut reads only as far as the length that it gives.
      charactersLeft -= job.kind === 'cut' ? result : job.text.length;
      this.set(job, result);
      return result;
    };
    try {
      return withRunner(runner, work);
    } catch (error) {
      if (error instanceof Interruption) return error;
      throw error;
    }
  }
}
