export { adoptText } from './content/adopt-text.js';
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
export { findConstraints, findConstraintsInSlices } from './rules/find-constraints.js';
export { sentenceAround } from './text/sentence-around.js';
