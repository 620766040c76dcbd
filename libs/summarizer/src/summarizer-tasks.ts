import { extractTask } from './extractive/extractive-summarizer.js';
import { mergeAnswerTask } from './model/merge-answer.js';

/** What the summarizers run on worker threads. */
export const summarizerTasks = [extractTask, mergeAnswerTask];
