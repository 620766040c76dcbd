/** Work that can pause. Its caller lets other requests in at each `yield`. */
export type Steps<Result> = Generator<void, Result>;

/** Counting pauses after about so many characters. */
export const stepLength = 16 * 1024;

/** How many characters one run of synchronous work may count before it is interrupted. */
const charactersPerRun = 4 * stepLength;
/** Each further run looks all earlier counts up, so it may count this much more for each of them. */
const charactersPerEarlierCount = 16;

/** One count, or one cut, of a text. */
interface Job {
  /** Jobs of one kind give the same result for the same text. */
  readonly kind: string;
  readonly text: string;
  readonly start: () => Steps<number>;
  /** How much of the text it had to read, where that can be less than all. */
  readonly readLength?: (result: number) => number;
}

class Interruption extends Error {
  constructor(
    readonly job: Job,
    readonly steps: Steps<number>,
  ) {
    super('Counting was interrupted.');
  }
}

/** Set only while a `TokenCounts` runs synchronous work. */
let runJob: ((job: Job) => number) | undefined;

/** Does the job at once, unless a `TokenCounts` is running the caller. */
export function performJob(job: Job): number {
  if (runJob) return runJob(job);
  for (const steps = job.start(); ;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/**
 * Lets synchronous code, such as rendering, count any amount of text without holding the event loop. Once the code
 * has counted its share, it is interrupted by an exception. The count that it needed is finished in steps, and the
 * code runs again with all counts so far known. So it must be safe to repeat, and must not catch every exception.
 *
 * An instance holds the texts that it has counted, so it should live no longer than one request.
 */
export class TokenCounts {
  private readonly byKind = new Map<string, Map<string, number>>();
  private size = 0;

  /** Undefined where the work has too much to count in one run. */
  atOnce<Result extends object>(work: () => Result): Result | undefined {
    const result = this.attempt(work);
    return result instanceof Interruption ? undefined : result;
  }

  *inSteps<Result>(work: () => Result): Steps<Result> {
    for (;;) {
      const result = this.attempt(work);
      if (!(result instanceof Interruption)) return result;
      yield;
      this.set(result.job, yield* result.steps);
    }
  }

  get({ kind, text }: Pick<Job, 'kind' | 'text'>): number | undefined {
    return this.byKind.get(kind)?.get(text);
  }

  set({ kind, text }: Pick<Job, 'kind' | 'text'>, result: number): void {
    this.byKind.set(kind, (this.byKind.get(kind) ?? new Map<string, number>()).set(text, result));
    this.size += 1;
  }

  private attempt<Result>(work: () => Result): Result | Interruption {
    let charactersLeft = charactersPerRun + charactersPerEarlierCount * this.size;
    const outer = runJob;
    runJob = (job) => {
      const known = this.get(job);
      if (known !== undefined) return known;
      const steps = job.start();
      for (; charactersLeft > 0; charactersLeft -= stepLength) {
        const step = steps.next();
        if (!step.done) continue;
        charactersLeft -= Math.min(stepLength, job.readLength?.(step.value) ?? job.text.length);
        this.set(job, step.value);
        return step.value;
      }
      throw new Interruption(job, steps);
    };
    try {
      return work();
    } catch (error) {
      if (error instanceof Interruption) return error;
      throw error;
    } finally {
      runJob = outer;
    }
  }
}
