import { AIMessage, type BaseMessage } from '@langchain/core/messages';
import type { CallOptions } from '../../transport/options.js';
import { randomKey } from '../../transport/encode-request.js';
import type { ReplyDetails } from '../conversation-sync.js';
import { ResentHistory } from '../resent-history.js';
import {
  gistOf,
  isOutput,
  lastStoredReply,
  type Mark,
  markOf,
  sharesCalls,
  startOfTurn,
  type Stored,
  withoutSettledResults,
} from './agent-state.js';
import type { OpenConversation } from './conversation.js';

interface RecordedReply {
  readonly conversationId: string;
  /** The state's own list, which is the same object only within one step of one run. */
  readonly state: readonly BaseMessage[];
  readonly id: string;
  readonly gist: string;
}

/**
 * By the message that each answered. Another middleware may replace a reply by one with the same id and no mark, or
 * discard it and call the model again.
 */
const recordedReplies = new WeakMap<BaseMessage, RecordedReply>();

/** Records one step of an agent: what is new in its state, then the model's reply. */
export class AgentRecorder {
  #historyRevision = 0;

  constructor(
    public conversation: OpenConversation,
    private readonly step: {
      readonly state: readonly BaseMessage[];
      /** Those of the state's messages that belong in the conversation, as outer middleware passed them on. */
      readonly messages: readonly BaseMessage[];
      /** The last message of the input of the run before this one. */
      readonly earlierInputId: string | undefined;
      readonly resendsHistory: boolean;
      readonly call: CallOptions;
    },
  ) {}

  get #id(): string {
    return this.conversation.sync.chat.conversationId;
  }

  get #storedTurn(): Stored[] | undefined {
    return this.conversation.latest?.turns.flatMap(({ messages }) => messages);
  }

  async recordState(): Promise<void> {
    const { messages, resendsHistory, call } = this.step;
    if (messages.length === 0) return;
    if (resendsHistory || this.#isOlderThread()) {
      const written = this.#write(messages);
      this.#historyRevision = await new ResentHistory(this.conversation.sync).resend(written, call);
      return;
    }
    await this.#retractDiscardedReply();
    const added = this.#write(this.#withoutEarlierInput(await this.#unstored()));
    if (added.length > 0) await this.conversation.sync.add(added, {}, call);
  }

  async recordReply(reply: AIMessage, details: ReplyDetails): Promise<void> {
    const { state, messages, resendsHistory } = this.step;
    const append = { ...details, messages: this.#write([reply]) };
    const { sync, write } = this.conversation;
    const question = messages.at(-1);
    if (resendsHistory)
      await new ResentHistory(sync).appendReply(question && write(question), this.#historyRevision, append);
    else await sync.append(append);

    const mark: Mark = { conversationId: this.#id, receiptId: details.receiptId };
    Object.assign(reply.response_metadata, { turnlog: mark });
    if (reply.id === undefined) reply._updateId(randomKey());
    const answered = state.at(-1);
    const recorded = { conversationId: this.#id, state, id: reply.id!, gist: gistOf(append.messages[0]!) };
    if (answered) recordedReplies.set(answered, recorded);
  }

  /** The state's latest turn, for a prompt that is made without Turnlog. */
  turnAtHand(): object[] {
    const { messages } = this.step;
    return this.#write(this.#withoutEarlierInput(messages.slice(startOfTurn(messages))));
  }

  /** A checkpointer keeps the input of a run that failed. That run stored it, and it may have been erased since. */
  #withoutEarlierInput(some: readonly BaseMessage[]): BaseMessage[] {
    const { earlierInputId } = this.step;
    const end = earlierInputId === undefined ? -1 : some.findIndex(({ id }) => id === earlierInputId);
    return some.filter((message, index) => index > end || isOutput(message));
  }

  #write(messages: readonly BaseMessage[]): object[] {
    this.conversation = this.conversation.holding(messages);
    return messages.map((message) => this.conversation.write(withoutNodeName(message)));
  }

  /** Whether it has turns from before Turnlog. Marked replies with no conversation mean that it was deleted. */
  #isOlderThread(): boolean {
    const { messages } = this.step;
    const isNew = this.conversation.latest?.historyRevision === 0;
    return isNew && startOfTurn(messages) > 0 && !messages.some((message) => this.#isMarked(message));
  }

  #isMarked(message: BaseMessage): boolean {
    return markOf(message)?.conversationId === this.#id;
  }

  #recordedAfter(answered: BaseMessage | undefined): RecordedReply | undefined {
    const recorded = answered && recordedReplies.get(answered);
    return recorded?.conversationId === this.#id ? recorded : undefined;
  }

  #recordOf(reply: BaseMessage): RecordedReply | undefined {
    const { state } = this.step;
    const recorded = this.#recordedAfter(state[state.findLastIndex(({ id }) => id === reply.id) - 1]);
    return recorded?.id === reply.id ? recorded : undefined;
  }

  async #unstored(): Promise<BaseMessage[]> {
    const { messages } = this.step;
    const turn = this.#storedTurn;
    const start = startOfTurn(messages);
    const index = lastStoredReply(
      messages,
      (reply) =>
        this.#isMarked(reply) || this.#recordOf(reply) !== undefined || sharesCalls(reply, turn ?? []),
    );
    if (index < 0) {
      // A middleware can end a run past `afterAgent`, which leaves that run's last results unstored.
      const earlier = messages.slice(0, start);
      const results = earlier.slice(startOfTurn(earlier)).filter(({ type }) => type === 'tool');
      return [...withoutSettledResults(results, turn ?? []), ...messages.slice(start)];
    }
    const after = messages.slice(index + 1);
    if (index < start) return turn ? withoutSettledResults(after, turn) : after;
    await this.#amend(messages[index] as AIMessage);
    // Another writer may have begun a later turn. A result still joins the turn of its call.
    const isLatestTurn = sharesCalls(messages[index] as AIMessage, turn ?? []);
    return isLatestTurn ? withoutSettledResults(after, turn!) : after;
  }

  /** Stores a reply anew that a reviewer or a middleware has changed since, while it is still the last message. */
  async #amend(reply: AIMessage): Promise<void> {
    const last = this.#storedTurn?.at(-1);
    const asRecorded =
      this.#recordOf(reply)?.gist ?? (last && sharesCalls(reply, [last]) ? gistOf(last.message) : undefined);
    const [written] = this.#write([reply]);
    if (asRecorded === undefined || asRecorded === gistOf(written!)) return;
    const retracted = await this.#retractLast(asRecorded);
    if (!retracted) return;
    const { receiptId, model, finish } = retracted;
    await this.conversation.sync.append({ messages: [written!], receiptId, model, finish }, this.step.call);
  }

  async #retractDiscardedReply(): Promise<void> {
    const { state } = this.step;
    const recorded = this.#recordedAfter(state.at(-1));
    if (recorded?.state === state) await this.#retractLast(recorded.gist);
  }

  /** Retracts the last message if it is this reply. One that was redacted stays, or its text would come back. */
  async #retractLast(gist: string): Promise<Stored | undefined> {
    const { sync, latest } = this.conversation;
    const { turns, historyRevision: expectedHistoryRevision } = latest ?? (await sync.lastTurns(1));
    const [before, last] = turns.flatMap(({ messages }) => messages).slice(-2);
    if (!before || !last || last.masked || gistOf(last.message) !== gist) return undefined;
    await sync.chat.rewind({ toMessageId: before.messageId, expectedHistoryRevision }, this.step.call);
    return last;
  }
}

/** An agent gives each reply the name of its node, which is no speaker. */
function withoutNodeName(message: BaseMessage): BaseMessage {
  return AIMessage.isInstance(message) ? Object.create(message, { name: { value: undefined } }) : message;
}
