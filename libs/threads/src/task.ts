/** Work that a request may wait for has threads of its own, so that it never queues behind summaries. */
export type Pool = 'requests' | 'background';

/**
 * A pure function that can run on a worker thread. Its input and output are copied between the threads, so both must
 * be plain data. The threads find it by its name, in the list of `libs/service/src/thread.ts`.
 */
export interface Task<Input, Output> {
  readonly name: string;
  readonly pool: Pool;
  readonly run: (input: Input) => Output;
}

/** Rejects with the signal's reason once it has aborted. */
export type RunTask = <Input, Output>(
  task: Task<Input, Output>,
  input: Input,
  signal?: AbortSignal,
) => Promise<Output>;

/** What a thread is sent. */
export interface TaskCall {
  readonly name: string;
  readonly input: unknown;
}

/** A simulation runs all tasks this way, so that its runs repeat exactly. */
export const runOnThisThread: RunTask = async (task, input, signal) => {
  signal?.throwIfAborted();
  return structuredClone(task.run(structuredClone(input)));
};
