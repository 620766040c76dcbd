import { runOnThread, type RunTask } from '#threads';
import { extractiveSummarizer } from './extractive/extractive-summarizer.js';
import { modelSettings, type ModelSummarizerConfig } from './model/model-settings.js';
import { ModelSummarizer } from './model/model-summarizer.js';
import type { Summarizer } from './ports/summarizer.js';

export type SummarizerConfig = { readonly kind: 'extractive' } | ModelSummarizerConfig;

/** Calls no model. Throws `TurnlogError` for a setting that could never work. */
export function createSummarizer(config: SummarizerConfig, runTask: RunTask = runOnThread): Summarizer {
  return config.kind === 'extractive'
    ? extractiveSummarizer(runTask)
    : new ModelSummarizer(modelSettings(config), runTask);
}
