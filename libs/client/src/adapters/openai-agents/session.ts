import type { AgentInputItem, OpenAIResponsesCompactionAwareSession, Session } from '@openai/agents';
import { type AdapterOptions, ConversationSync, type ForkRequest } from '../conversation-sync.js';
import { isMemoryNote } from '../user-memory.js';
import { isCompaction, keepingTurns, withCompactionFirst } from './compaction.js';
import { agentItems, fingerprintOf, finishOf, storedItem, type StoredItem } from './convert.js';

export type TurnlogSessionOptions = AdapterOptions;

/** A session that keeps every item, and gives a run as much history as fits the budget. */
export class TurnlogSession implements Session {
  protected readonly sync: ConversationSync<'openai-responses', StoredItem>;
  #receiptId: string | undefined;
  #earlierReceiptId: string | undefined;
  /** The input of the run that is under way, from `noteInput` until it is saved. */
  #input: StoredItem[] = [];

  constructor(options: TurnlogSessionOptions) {
    this.sync = new ConversationSync({ format: 'openai-responses', fingerprintOf }, options);
  }

  async getSessionId(): Promise<string> {
    return this.sync.chat.conversationId;
  }

  /** The fitted history, whose receipt the run's replies are tied to. With a limit, the newest items as stored. */
  async getItems(limit?: number): Promise<AgentInputItem[]> {
    if (limit === undefined) {
      const { messages, receiptId } = await this.sync.history();
      this.#earlierReceiptId = this.#receiptId;
      this.#receiptId = receiptId;
      return agentItems(withCompactionFirst(messages));
    }
    const { turns } = await this.sync.lastTurns(limit);
    return agentItems(turns.flatMap((turn) => turn.messages.map(({ message }) => message))).slice(-limit);
  }

  async addItems(items: AgentInputItem[]): Promise<void> {
    this.#input = [];
    await this.store(items.map(storedItem), this.#receiptId);
  }

  /**
   * A run's `sessionInputCallback`, which changes nothing. The runner does not save the input of a run that the server
   * compacts, and this is the only other place where it shows it.
   */
  readonly noteInput = (history: AgentInputItem[], input: AgentInputItem[]): AgentInputItem[] => {
    this.#input = input.map(storedItem);
    return [...history, ...input];
  };

  /**
   * The runner calls this, in place of `addItems`, when the server has compacted the run's context. Without it the
   * runner would clear the session. `items` are the compaction item and those after it, and they are only appended.
   */
  async replaceHistoryWithCompaction(items: AgentInputItem[]): Promise<void> {
    // The runner has just read the history again, for a rollback. No model saw that prompt.
    this.#receiptId = this.#earlierReceiptId;
    const input = this.#input.splice(0);
    // An input that has a compaction item of its own is among `items`.
    const lost = input.some(isCompaction) ? [] : input;
    await this.store([...lost, ...items.map(storedItem)], this.#receiptId);
  }

  /**
   * Makes a session that compacts this one, such as the SDK's `OpenAIResponsesCompactionSession`. That class clears
   * the session under it at each compaction. Here only its compaction item is added, and every turn stays.
   */
  compactedBy<S extends OpenAIResponsesCompactionAwareSession>(make: (underlyingSession: Session) => S): S {
    return keepingTurns(this, make);
  }

  async popItem(): Promise<AgentInputItem | undefined> {
    const { turns, historyRevision: expectedHistoryRevision } = await this.sync.lastTurns(2);
    const { messages = [] } = turns.at(-1) ?? {};
    const last = messages.at(-1);
    if (!last) return undefined;
    // A message that was stored in another format can be several items, and they go together.
    const kept = messages.findLast(({ messageId }) => messageId !== last.messageId);
    const cut = kept ? { toMessageId: kept.messageId } : { toTurn: turns.at(-2)?.turn ?? 0 };
    await this.sync.chat.rewind({ ...cut, expectedHistoryRevision });
    return agentItems(messages.map(({ message }) => message)).at(-1);
  }

  clearSession(): Promise<void> {
    return this.sync.clear();
  }

  /** Forks the conversation, and gives a session with the same options for the fork. */
  async fork(request: ForkRequest): Promise<TurnlogSession> {
    return new TurnlogSession(await this.sync.fork(request));
  }

  protected async store(items: readonly StoredItem[], receiptId?: string): Promise<void> {
    const stored = items.filter((item) => !isMemoryNote(fingerprintOf(item)));
    if (stored.length === 0) return;
    const hasReply = stored.some((item) => fingerprintOf(item).role === 'assistant');
    await this.sync.add(stored, hasReply ? { receiptId, finish: finishOf(stored) } : {});
  }
}
