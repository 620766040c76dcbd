import type { Capability } from '../core/index.js';
import { DriftHandler } from './drift.js';
import { MemoryExplainer } from './explain-memory.js';
import { ExplainHandler } from './explain.js';

/** Says why a prompt lacks a text, and which rules the summaries have lost. */
export const diagnosis: Capability = {
  providers: [MemoryExplainer, ExplainHandler, DriftHandler],
};
