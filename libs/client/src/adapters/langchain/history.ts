import { BaseListChatMessageHistory } from '@langchain/core/chat_history';
import type { BaseMessage } from '@langchain/core/messages';
import { type Format, invalidField } from '#contracts';
import { type AdapterOptions, ConversationSync, type ForkRequest } from '../conversation-sync.js';
import { isMemoryNote } from '../user-memory.js';
import { fingerprintOf, storedMessage } from './formats/chat.js';
import { chatFormat, type LangChainFormat, partsFormat } from './formats/formats.js';
import { finishOf, modelOf } from './reply-details.js';

export interface TurnlogChatHistoryOptions extends AdapterOptions {
  /** The format in which messages are stored. Default: `openai`. Only `ai-sdk` holds the Responses API's reasoning. */
  readonly format?: 'openai' | 'ai-sdk' | undefined;
}

/** A chat history that keeps every message, and gives back as much as fits the budget. */
export class TurnlogChatHistory extends BaseListChatMessageHistory {
  readonly lc_namespace = ['turnlog', 'chat_history'];
  readonly #format: LangChainFormat<object>;
  readonly #sync: ConversationSync<Format, object>;
  #receiptId: string | undefined;

  constructor(options: TurnlogChatHistoryOptions) {
    super();
    const format = [chatFormat, partsFormat].find((known) => known.format === (options.format ?? 'openai'));
    if (!format) throw invalidField('format', 'must be "openai" or "ai-sdk".');
    this.#format = format;
    this.#sync = new ConversationSync(format, options);
  }

  /** The next reply that is added is tied to this prompt's receipt. */
  async getMessages(): Promise<BaseMessage[]> {
    const { messages, receiptId } = await this.#sync.history();
    this.#receiptId = receiptId;
    return this.#format.read(messages);
  }

  addMessage(message: BaseMessage): Promise<void> {
    return this.addMessages([message]);
  }

  override async addMessages(messages: BaseMessage[]): Promise<void> {
    const added = messages.filter((message) => !isMemoryNote(fingerprintOf(storedMessage(message))));
    if (added.length === 0) return;
    const last = messages.findLast(({ type }) => type === 'ai');
    const reply = last && { receiptId: this.#receiptId, model: modelOf(last), finish: finishOf(last) };
    await this.#sync.add(added.map(this.#format.write), reply);
    if (reply) this.#receiptId = undefined;
  }

  override clear(): Promise<void> {
    return this.#sync.clear();
  }

  /** Forks the conversation, and gives a history with the same options for the fork. */
  async fork(request: ForkRequest): Promise<TurnlogChatHistory> {
    return new TurnlogChatHistory(await this.#sync.fork(request));
  }
}

/**
 * `RunnableWithMessageHistory` reads the history again after the model has answered, and takes whatever lies
 * beyond that length for the input. A summary that lands in between would shift it, so a run reads only once.
 */
class HistoryOfOneRun extends TurnlogChatHistory {
  #messages: Promise<BaseMessage[]> | undefined;

  override getMessages(): Promise<BaseMessage[]> {
    return (this.#messages ??= super.getMessages());
  }
}

/** The `getMessageHistory` of a `RunnableWithMessageHistory`. The session's id is the conversation's. */
export function turnlogHistories(
  options: Omit<TurnlogChatHistoryOptions, 'conversationId'> = {},
): (sessionId: string) => BaseListChatMessageHistory {
  return (conversationId) => new HistoryOfOneRun({ ...options, conversationId });
}
