import type { BaseMessage } from '@langchain/core/messages';
import type { Format } from '#contracts';
import { fingerprintOf as partsFingerprintOf } from '../../ai-sdk/convert.js';
import type { SdkFormat } from '../../conversation-sync.js';
import { fingerprintOf, langChainMessage, storedMessage } from './chat.js';
import { langChainMessages } from './from-parts.js';
import { partsMessage } from './to-parts.js';

/** One of the two ways in which LangChain's messages are stored. */
export interface LangChainFormat<Message> extends SdkFormat<Format, Message> {
  readonly write: (message: BaseMessage) => Message;
  /** `reader` is the `model_provider` of the package that will get the messages, where that is known. */
  readonly read: (messages: readonly Message[], reader?: string) => BaseMessage[];
}

function defineFormat<Message>(format: LangChainFormat<Message>): LangChainFormat<object> {
  return format as unknown as LangChainFormat<object>;
}

export const chatFormat = defineFormat({
  format: 'openai',
  fingerprintOf,
  write: storedMessage,
  read: (messages) => messages.map(langChainMessage),
});
export const partsFormat = defineFormat({
  format: 'ai-sdk',
  write: partsMessage,
  fingerprintOf: partsFingerprintOf,
  read: langChainMessages,
});
