import type { SummaryContent } from '#conversation';
import type { Task } from '#threads';
import { type FailureCode, SummarizerFailure } from '../ports/summarizer.js';

/** An error loses its class between threads, so a refusal travels as data. */
type Composed = { content: SummaryContent } | { code: FailureCode; detail: string };

/** The part of a summarizer's work that takes computing, for a worker thread. `compose` may throw `SummarizerFailure`. */
export function composeTask<Input>(
  name: string,
  compose: (input: Input) => SummaryContent,
): Task<Input, Composed> {
  return {
    name,
    pool: 'background',
    run(input) {
      try {
        return { content: compose(input) };
      } catch (error) {
        if (error instanceof SummarizerFailure) return { code: error.code, detail: error.message };
        throw error;
      }
    },
  };
}

export function contentOrThrow(composed: Composed): SummaryContent {
  if ('content' in composed) return composed.content;
  throw new SummarizerFailure(composed.code, composed.detail);
}
