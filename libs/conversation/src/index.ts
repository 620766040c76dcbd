export * from './summaries/summary-content.js';
