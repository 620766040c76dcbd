import { isValid, type Summary } from '../state/summary-tree.js';

/** Of summaries in order with nothing built on them, each `size` adjacent and valid ones of one level. */
export function* rollUpGroups<Input extends Summary>(
  summaries: readonly Input[],
  size: number,
  areAdjacent: (previous: Input, next: Input) => boolean,
): Generator<{ first: Input; last: Input; inputIds: number[] }> {
  let group: Input[] = [];
  for (const summary of summaries) {
    const previous = group.at(-1);
    const continuesGroup = previous?.level === summary.level && areAdjacent(previous, summary);
    group = continuesGroup ? [...group, summary] : [summary];
    if (group.length < size) continue;
    if (group.every(isValid))
      yield { first: group[0]!, last: summary, inputIds: group.map((input) => input.summaryId) };
    group = [];
  }
}
