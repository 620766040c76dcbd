/** Gives a function that runs each task once the earlier ones with the same key have ended. */
export function oneAtATime(): <Value>(task: () => Promise<Value>, key?: string) => Promise<Value> {
  const lastTasks = new Map<string, Promise<unknown>>();
  return async (task, key = '') => {
    const result = (lastTasks.get(key) ?? Promise.resolve()).then(task, task);
    lastTasks.set(key, result);
    try {
      return await result;
    } finally {
      if (lastTasks.get(key) === result) lastTasks.delete(key);
    }
  };
}
