import { cl100k, o200k } from './encoding.js';
import type { CountJob } from './token-counts.js';
import { countDefinitions } from './tool-tokens.js';

/** Does a job that `TokenCounts` has handed over. */
export function doCountJob(job: CountJob): number {
  const encoding = job.encoding === cl100k.name ? cl100k : o200k;
  if (job.kind === 'cut') return encoding.cut(job.text, job.maxTokens).length;
  return job.kind === 'tools' ? countDefinitions(job.text, encoding) : encoding.count(job.text);
}
