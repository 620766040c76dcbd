import { TokenCounts } from '#messages';
import { runSteps } from '#pacing';

/** Runs synchronous work that may count the tokens of long text, without holding the event loop. It may run it more than once. */
export function countInSteps<Result>(work: () => Result): Promise<Result> {
  return runSteps(new TokenCounts().inSteps(work));
}
