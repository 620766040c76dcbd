export { adoptTextTask } from './content/adopt-text.js';
export { checkSummary } from './content/check-summary.js';
export { createSummarizer, type SummarizerConfig } from './create-summarizer.js';
export {
  findMemories,
  type FoundMemory,
  memoriesFormat,
  type MemoryRating,
  type MemorySubject,
  rateMemory,
} from './memories/find-memories.js';
export * from './memories/memory-links.js';
export { SourceReader } from './ports/source-reader.js';
export * from './ports/summarizer.js';
export { findConstraints, findConstraintsTask } from './rules/find-constraints.js';
export { summarizerTasks } from './summarizer-tasks.js';
export { sentenceAround } from './text/sentence-around.js';
