import { clearTokenizerCache } from '#messages';
import { segmentTask } from '#recall';
import { summarizerTasks } from '#summarizer';
import { countTask, type Task, type TaskCall } from '#threads';

const tasks: readonly Task<never, unknown>[] = [countTask, segmentTask, ...summarizerTasks];

/** What a worker thread runs. It keeps no text between tasks, so an erasure has nothing to remove here. */
export default function runTask({ name, input }: TaskCall): unknown {
  const task = tasks.find((known) => known.name === name);
  if (!task) throw new Error(`The worker threads have no task "${name}".`);
  try {
    return task.run(input as never);
  } finally {
    clearTokenizerCache();
  }
}
