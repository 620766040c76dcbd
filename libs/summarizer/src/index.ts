export { adoptText } from './content/adopt-text.js';
export { checkSummary } from './content/check-summary.js';
export { createSummarizer, type SummarizerConfig } from './create-summarizer.js';
export * from './ports/summarizer.js';
export { findConstraints, findConstraintsInSlices } from './rules/find-constraints.js';
export { hardRuleWeight, preferenceWeight } from './rules/weigh-sentence.js';
