import { adoptTextTask } from './content/adopt-text.js';
import { extractTask } from './extractive/extractive-summarizer.js';
import { mergeAnswerTask } from './model/merge-answer.js';
import { findConstraintsTask } from './rules/find-constraints.js';

/** All of this library that runs on worker threads. */
export const summarizerTasks = [adoptTextTask, extractTask, findConstraintsTask, mergeAnswerTask];
