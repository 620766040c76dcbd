import type { AgentInputItem, Session } from '@openai/agents';
import { type AdapterOptions, ConversationSync, type ForkRequest } from '../conversation-sync.js';
import { isMemoryNote } from '../user-memory.js';
import { agentItems, fingerprintOf, storedItem, type StoredItem } from './convert.js';

export type TurnlogSessionOptions = AdapterOptions;

/** A session that keeps every item, and gives a run as much history as fits the budget. */
export class TurnlogSession implements Session {
  readonly #sync: ConversationSync<'openai-responses', StoredItem>;
  #receiptId: string | undefined;

  constructor(options: TurnlogSessionOptions) {
    this.#sync = new ConversationSync({ format: 'openai-responses', fingerprintOf }, options);
  }

  async getSessionId(): Promise<string> {
    return this.#sync.chat.conversationId;
  }

  /** The fitted history, whose receipt the run's replies are tied to. With a limit, the newest items as stored. */
  async getItems(limit?: number): Promise<AgentInputItem[]> {
    if (limit === undefined) {
      const { messages, receiptId } = await this.#sync.history();
      this.#receiptId = receiptId;
      return agentItems(messages);
    }
    const { turns } = await this.#sync.lastTurns(limit);
    return agentItems(turns.flatMap((turn) => turn.messages.map(({ message }) => message))).slice(-limit);
  }

  async addItems(items: AgentInputItem[]): Promise<void> {
    const stored = items.map(storedItem).filter((item) => !isMemoryNote(fingerprintOf(item)));
    if (stored.length === 0) return;
    const last = stored.findLast((item) => fingerprintOf(item).role === 'assistant');
    const finish = last?.status === 'incomplete' ? 'stopped' : 'complete';
    await this.#sync.add(stored, last && { receiptId: this.#receiptId, finish });
  }

  async popItem(): Promise<AgentInputItem | undefined> {
    const { turns, historyRevision: expectedHistoryRevision } = await this.#sync.lastTurns(2);
    const { messages = [] } = turns.at(-1) ?? {};
    const last = messages.at(-1);
    if (!last) return undefined;
    // A message that was stored in another format can be several items, and they go together.
    const kept = messages.findLast(({ messageId }) => messageId !== last.messageId);
    const cut = kept ? { toMessageId: kept.messageId } : { toTurn: turns.at(-2)?.turn ?? 0 };
    await this.#sync.chat.rewind({ ...cut, expectedHistoryRevision });
    return agentItems(messages.map(({ message }) => message)).at(-1);
  }

  clearSession(): Promise<void> {
    return this.#sync.clear();
  }

  /** Forks the conversation, and gives a session with the same options for the fork. */
  async fork(request: ForkRequest): Promise<TurnlogSession> {
    return new TurnlogSession(await this.#sync.fork(request));
  }
}
