import type { BaseMessage } from '@langchain/core/messages';
import type { Format } from '#contracts';
import type { CallOptions } from '../../transport/options.js';
import type { LastTurns } from '../../last-turns.js';
import { type AdapterOptions, ConversationSync } from '../conversation-sync.js';
import { chatFormat, type LangChainFormat, partsFormat } from './formats/formats.js';
import { needsParts } from './formats/to-parts.js';

/** A conversation as it was just read, with the format in which to go on. */
export interface OpenConversation extends LangChainFormat<object> {
  readonly sync: ConversationSync<Format, object>;
  /** The latest turn as it is stored. Undefined where the fallback covers an outage. */
  readonly latest: LastTurns | undefined;
  /** The same in a format that can hold these messages. */
  readonly holding: (messages: readonly BaseMessage[]) => OpenConversation;
}

/**
 * An agent's messages are stored in the `openai` format until one needs more, and from then on in `ai-sdk`.
 * `prefersParts` is for a model whose replies will need that.
 */
export async function openConversation(
  options: AdapterOptions,
  { prefersParts = false, signal }: CallOptions & { prefersParts?: boolean | undefined },
): Promise<OpenConversation> {
  const sync = new ConversationSync(chatFormat, options);
  const latest = await sync.lastTurnAsStored({ signal });
  const formats = latest
    ? latest.turns.flatMap((turn) => turn.messages.map(({ format }) => format))
    : [await sync.withFallback?.keptFormat()];
  const openIn = (format: LangChainFormat<object>): OpenConversation => ({
    ...format,
    sync: new ConversationSync(format, options),
    latest,
    holding: (messages) => openIn(messages.some(needsParts) ? partsFormat : format),
  });
  return openIn(prefersParts || formats.includes(partsFormat.format) ? partsFormat : chatFormat);
}
