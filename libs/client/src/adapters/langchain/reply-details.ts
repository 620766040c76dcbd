import type { BaseMessage } from '@langchain/core/messages';
import type { Finish } from '#contracts';

/** Each provider's package has its own name for the finish reason. */
const reasonFields = ['finish_reason', 'stop_reason', 'stopReason', 'finishReason', 'done_reason', 'status'];

export function finishOf({ response_metadata: metadata }: BaseMessage): Finish {
  const fields = metadata as Partial<Record<string, string>>;
  const reason = reasonFields.map((name) => fields[name]).find((value) => value != null);
  if (reason == null) return wouldHaveReason(fields) ? 'error' : 'complete';
  return /length|max_tokens|content_filter|incomplete|in_progress/i.test(reason) ? 'stopped' : 'complete';
}

/**
 * These two always give a reason, unless their stream ends early. But where `invoke` streams Chat Completions, as in a
 * streamed agent, LangChain drops the reason along with the `completion` index.
 */
function wouldHaveReason(fields: Partial<Record<string, string>>): boolean {
  if (fields.model_provider === 'openai') return 'completion' in fields || 'id' in fields;
  return fields.model_provider === 'anthropic';
}

export function modelOf({ response_metadata: metadata }: BaseMessage): string | undefined {
  const fields = metadata as Partial<Record<string, string>>;
  return fields.model_name || fields.model || undefined;
}
