import type { Format } from '#contracts';
import type { JsonObject } from '../content/json.js';

/**
 * What a call needs when the prompt before its thinking has changed, so that Anthropic drops that thinking
 * and does not refuse the request. It is spelled as the format's own SDK takes it.
 */
export function changedPrefixOptions(format: Format): JsonObject | undefined {
  switch (format) {
    case 'anthropic':
      return {
        anthropic: {
          betas: ['thinking-binding-controls-2026-08-01'],
          thinking: { block_binding: { prefix_mismatch_behavior: 'drop_block' } },
        },
      };
    case 'ai-sdk':
      return { anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: 'drop_block' } } } };
    default:
      return undefined;
  }
}
