export { countTask, runCounting } from './run-counting.js';
export { type Pool, runOnThisThread, type RunTask, type Task, type TaskCall } from './task.js';
export { runOnThread } from './run-on-thread.js';
