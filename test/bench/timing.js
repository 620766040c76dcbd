export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

export const spread = (values) => ({ p50: median(values), p99: percentile(values, 0.99) });

/** Milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Chat steps (append, context, append) on each of the chats in turn, so that drift in the machine's speed reaches
 * all alike. The first fifth warms up and is not counted.
 */
export async function chatSteps(chats, steps) {
  const samples = chats.map(() => ({ append: [], context: [], step: [] }));
  for (let step = -Math.ceil(steps / 4); step < steps; step++) {
    for (const [index, chat] of chats.entries()) {
      const [question, answer] = chat.text.turns(1);
      const times = [
        await timed(() => chat.append([question])),
        await timed(() => chat.context(question.content)),
        await timed(() => chat.append([answer])),
      ];
      if (step < 0) continue;
      samples[index].append.push(times[0], times[2]);
      samples[index].context.push(times[1]);
      samples[index].step.push(times[0] + times[1] + times[2]);
    }
  }
  return samples.map(({ append, context, step }) => ({
    append: spread(append),
    context: spread(context),
    step: spread(step),
  }));
}

/** Runs `work` for each number below `count`, so many at a time. */
export async function inParallel(count, width, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}
