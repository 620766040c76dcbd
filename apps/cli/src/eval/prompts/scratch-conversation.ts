import { randomUUID } from 'node:crypto';
import type { ConversationHandle, Turnlog } from '#client';
import { type Format, hasErrorCode, ignoreNotFound, type SettingsPatch, systemMessageOf } from '#contracts';
import { type Message, restoreMessage } from '#messages';
import type { History } from '../../import/formats/history.js';
import { sendHistory } from '../../import/upload.js';
import { waitFor } from '../../summaries/wait-for.js';
import { usageError } from '../../terminal/exit.js';
import { note } from '../../terminal/output.js';
import type { PromptFolder } from './prompt-folder.js';
import type { Prompt, Setup } from './prompt.js';

/** What every measurement of one run shares. */
export interface Run {
  readonly turnlog: Turnlog;
  readonly settings?: SettingsPatch;
  /** Whose conversations they are, where a case spans several. */
  readonly userId?: string;
  readonly promptFolder?: PromptFolder;
  readonly signal: AbortSignal;
  readonly onProgress: (status: string) => void;
}

interface PromptRequest {
  /** Sent only if the setup has queries. */
  readonly query?: string;
  readonly format?: Format;
  /** A user's message, which is appended in the same request. */
  readonly saying?: string;
  /** The time of that message. */
  readonly sentAt?: string;
  /** An earlier prompt, whose messages need not be read and counted again. */
  readonly previous?: Prompt;
}

/** Call it before anything is written, so that a key without the `erase` scope leaves no conversation behind. */
export async function expectMayErase(turnlog: Turnlog): Promise<void> {
  await newConversation(turnlog).deleteConversation().catch(ignoreNotFound);
}

function newConversation(turnlog: Turnlog): ConversationHandle {
  return turnlog.conversation(`eval-${randomUUID()}`);
}

/** A case on the server. It lives under a random id, and only while it is measured. */
export class ScratchConversation {
  private readonly handle: ConversationHandle;
  private lastMessageId?: string;

  private constructor(
    private readonly run: Run,
    private readonly caseId: string,
  ) {
    this.handle = newConversation(run.turnlog);
  }

  static async use<Result>(
    run: Run,
    caseId: string,
    work: (scratch: ScratchConversation) => Promise<Result>,
  ): Promise<Result> {
    const scratch = new ScratchConversation(run, caseId);
    try {
      await scratch.configure();
      return await work(scratch);
    } finally {
      await scratch.erase();
    }
  }

  /** Only within `withScratchUser`, which erases the conversation with its user. */
  static async start(run: Run, caseId: string): Promise<ScratchConversation> {
    const scratch = new ScratchConversation(run, caseId);
    await scratch.configure();
    return scratch;
  }

  /** Imports a whole history, and waits for its summaries. */
  async load(history: History): Promise<void> {
    const { conversationId } = this.handle;
    const outcome = await sendHistory(this.run.turnlog, { ...history, conversationId });
    if ('reason' in outcome) throw usageError(`${this.caseId}: ${outcome.reason}`);
    await this.catchUp();
  }

  /** Appends messages of one format as an app would, and waits for the summaries that they make due. */
  async append(messages: readonly Message[], sentAt?: readonly string[]): Promise<void> {
    const request = {
      format: messages[0]?.format,
      messages: messages.map(({ json }) => JSON.parse(json) as object),
      sentAt: sentAt && [...sentAt],
    };
    const { messageIds } = await this.handle.appendMessages(request).catch((error: unknown) => {
      if (!hasErrorCode(error, 'invalid_request') && !hasErrorCode(error, 'too_large')) throw error;
      throw usageError(`${this.caseId}: ${error.message}`);
    });
    this.lastMessageId = messageIds.at(-1);
    await this.catchUp();
  }

  /** Retracts all that came after the last `append`. */
  async rewind(): Promise<void> {
    await this.handle.rewind({ toMessageId: this.lastMessageId });
    await this.catchUp();
  }

  async catchUp(): Promise<void> {
    const { signal } = this.run;
    const { done } = await waitFor((options) => this.handle.compact({ wait: true }, { ...options, signal }));
    if (done) return;
    const [failure] = (await this.handle.getConversation()).failures;
    throw new Error(
      `${this.caseId}: its summaries or vectors could not be made. ${failure?.detail ?? "See the server's log."}`,
    );
  }

  /** Undefined where the budget is too small for any prompt. */
  async prompt(
    setup: Setup,
    { query, format = 'openai', saying, sentAt, previous }: PromptRequest = {},
  ): Promise<Prompt | undefined> {
    const request = {
      budget: setup.budget,
      strategy: setup.strategy,
      query: setup.query ? query : undefined,
      append:
        saying === undefined
          ? undefined
          : { messages: [{ role: 'user', content: saying }], format: 'openai' as const, sentAt },
      format,
      // A conversation keeps its block of memories from one receipt to the next.
      record: this.run.userId !== undefined,
    };
    try {
      const { messages, tokens, receipt, ...rest } = await this.handle.buildContext(request, {
        signal: this.run.signal,
      });
      const system = 'system' in rest ? rest.system : undefined;
      const known = new Map(previous?.messages.map((message) => [message.json, message]));
      const all = system ? [systemMessageOf(system), ...messages] : messages;
      const read = all
        .map((message) => JSON.stringify(message))
        .map((json) => known.get(json) ?? restoreMessage(format, json));
      const hasMemories = receipt.parts.some(({ kind }) => kind === 'memory');
      return { tokens, messages: read, hasMemories, input: { messages, system } };
    } catch (error) {
      if (hasErrorCode(error, 'budget_too_small')) return undefined;
      throw error;
    }
  }

  private async configure(): Promise<void> {
    const { settings, userId, signal } = this.run;
    signal.throwIfAborted();
    if (settings ?? userId) await this.handle.putConversation({ settings, userId });
  }

  private async erase(): Promise<void> {
    try {
      await this.handle.deleteConversation().catch(ignoreNotFound);
    } catch (error) {
      note(`The conversation ${this.handle.conversationId} could not be deleted.`);
      throw error;
    }
  }
}
