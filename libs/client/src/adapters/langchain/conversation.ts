import type { BaseMessage } from '@langchain/core/messages';
import type { Format } from '#contracts';
import type { CallOptions } from '../../calls.js';
import type { LastTurns } from '../../last-turns.js';
import { fingerprintOf as partsFingerprintOf } from '../ai-sdk/convert.js';
import { type AdapterOptions, ConversationSync, type SdkFormat } from '../conversation-sync.js';
import { fingerprintOf, langChainMessage, storedMessage } from './formats/chat.js';
import { langChainMessages } from './formats/from-parts.js';
import { needsParts, partsMessage } from './formats/to-parts.js';

interface LangChainFormat<Message> extends SdkFormat<Format, Message> {
  readonly write: (message: BaseMessage) => Message;
  /** `reader` is the `model_provider` of the package that will get the messages, where that is known. */
  readonly read: (messages: readonly Message[], reader?: string) => BaseMessage[];
}

function defineFormat<Message>(format: LangChainFormat<Message>): LangChainFormat<object> {
  return format as unknown as LangChainFormat<object>;
}

const chatFormat = defineFormat({
  format: 'openai',
  fingerprintOf,
  write: storedMessage,
  read: (messages) => messages.map(langChainMessage),
});
const partsFormat = defineFormat({
  format: 'ai-sdk',
  write: partsMessage,
  fingerprintOf: partsFingerprintOf,
  read: langChainMessages,
});

/** A conversation as it was just read, with the format in which to go on. */
export interface OpenConversation extends LangChainFormat<object> {
  readonly sync: ConversationSync<Format, object>;
  /** The latest turn as it is stored. Undefined where the fallback covers an outage. */
  readonly latest: LastTurns | undefined;
  /** The same in a format that can hold these messages. */
  readonly holding: (messages: readonly BaseMessage[]) => OpenConversation;
}

/** Stores LangChain's messages in the `openai` format until one needs more, and from then on in `ai-sdk`. */
export class LangChainConversation {
  /** For operations that involve no message. */
  readonly sync: ConversationSync<Format, object>;

  constructor(private readonly options: AdapterOptions) {
    this.sync = new ConversationSync(chatFormat, options);
  }

  /** `prefersParts` is for a model whose replies will need them. */
  async open({
    prefersParts = false,
    signal,
  }: CallOptions & { prefersParts?: boolean } = {}): Promise<OpenConversation> {
    const latest = await this.sync.lastTurnAsStored({ signal });
    const formats = latest
      ? latest.turns.flatMap((turn) => turn.messages.map(({ format }) => format))
      : [await this.sync.withFallback?.keptFormat()];
    return this.#in(prefersParts || formats.includes(partsFormat.format) ? partsFormat : chatFormat, latest);
  }

  #in(format: LangChainFormat<object>, latest: LastTurns | undefined): OpenConversation {
    return {
      ...format,
      sync: new ConversationSync(format, this.options),
      latest,
      holding: (messages) => this.#in(messages.some(needsParts) ? partsFormat : format, latest),
    };
  }
}
