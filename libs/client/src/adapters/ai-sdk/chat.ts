import type { UIMessage } from 'ai';
import { collect, type Finish, hasErrorCode, ignoreNotFound, invalidField, TurnlogError } from '#contracts';
import type { ConversationHandle } from '../../calls.js';
import type { CallOptions } from '../../transport/options.js';
import { ConversationSync, type ForkRequest } from '../conversation-sync.js';
import { fingerprintOf, replyParts } from './convert.js';
import { type TurnlogMiddleware, type TurnlogMiddlewareOptions, watchedMiddleware } from './middleware.js';
import type { Message } from './sdk-types.js';
import { type ChatMessage, isSteered, joinAtSteering, splitAtSteering } from './steering.js';

export type TurnlogChatOptions = Omit<TurnlogMiddlewareOptions, 'resendsHistory'>;

export type ChatForkRequest = ForkRequest & {
  /** The last UI message to copy, by its `id`. */
  readonly toUiMessageId?: string | undefined;
};

/** The storage and the memory of one `useChat` chat. Make one for each request. */
export interface TurnlogChat<Ui extends ChatMessage = UIMessage> {
  /** For `wrapLanguageModel`. It gives the model a prompt that fits the budget, and records each step. */
  readonly middleware: TurnlogMiddleware;
  /** The chat's messages, for `useChat`. A chat that does not exist has none. */
  readonly load: (options?: CallOptions) => Promise<Ui[]>;
  /** Records what is new in the messages that `useChat` sent. Call it before the model. */
  readonly save: (messages: readonly Ui[], options?: CallOptions) => Promise<void>;
  /** For `onFinish` of the UI message stream, which is `onEnd` in `ai` 7. */
  readonly saveReply: (event: { messages: readonly Ui[]; isAborted?: boolean }) => Promise<void>;
  /** Forks the conversation, and gives a chat with the same options for the fork. */
  readonly fork: (request: ChatForkRequest) => Promise<TurnlogChat<Ui>>;
}

/** The model's part in one request. */
interface Run {
  /** Whether its prompts were recorded, so that its reply can be found by a receipt. */
  hasReceipts?: boolean;
  /** Of the last step that wrote anything. */
  receiptId?: string | undefined;
  stored?: Promise<void>;
}

export function turnlogChat<Ui extends ChatMessage = UIMessage>(
  options: TurnlogChatOptions,
): TurnlogChat<Ui> {
  const sync = new ConversationSync<'ai-sdk', Message>({ format: 'ai-sdk', fingerprintOf }, options);
  const { userId } = options;
  let run: Run = {};
  let savedLastId: string | undefined;

  const middleware = watchedMiddleware({ ...options, resendsHistory: true }, (save, receiptId) => {
    const own = Object.assign(run, { hasReceipts: receiptId !== undefined });
    return (content, ...ending) => {
      if (replyParts(content).length > 0) own.receiptId = receiptId;
      return (own.stored = save(content, ...ending));
    };
  });

  /** With a fallback this is skipped while Turnlog is unreachable: `useChat` sends the same messages next time. */
  async function write(perform: (chat: ConversationHandle) => Promise<unknown>): Promise<void> {
    await (sync.withFallback ? sync.withFallback.ifReachable(perform) : perform(sync.chat));
  }

  async function resend(
    chat: ConversationHandle,
    whole: readonly Ui[],
    finish?: Finish,
    call?: CallOptions,
  ): Promise<void> {
    await sync.through(chat).applySettings(call);
    const messages = whole.flatMap(splitAtSteering);
    // A history that ends with a question asks for a new answer to it, however far back that question is.
    const regenerate = whole.at(-1)?.role === 'user';
    const put = (from: number): Promise<unknown> =>
      chat.resendMessages(
        { format: 'ai-sdk', messages: messages.slice(from), userId, finish, regenerate },
        call,
      );
    await put(0).catch(async (error: unknown) => {
      // A history that is too large for one request is resent from the last turn that both sides have.
      const start = hasErrorCode(error, 'too_large') ? await lastSharedQuestion(chat, messages, call) : -1;
      if (start <= 0) throw error;
      await put(start);
    });
  }

  /** A chat's id comes from the browser, so it is no proof that the chat is the user's. */
  async function isOwn(call?: CallOptions): Promise<boolean> {
    const found = await sync.chat.getConversation({}, call).catch(ignoreNotFound);
    if (userId !== undefined && (found?.userId ?? userId) !== userId)
      throw invalidField('userId', 'the conversation belongs to another user.');
    return found !== undefined;
  }

  return {
    middleware,
    async load(call) {
      const shown = (await isOwn(call)) ? await collect(sync.chat.all('listUiMessages', {}, call)) : [];
      return joinAtSteering(shown.map(({ message }) => message as unknown as ChatMessage)) as Ui[];
    },
    async save(messages, call) {
      if (messages.length > 0) await write((chat) => resend(chat, messages, undefined, call));
      savedLastId = messages.slice(-1).flatMap(splitAtSteering).at(-1)?.id;
    },
    async saveReply({ messages, isAborted }) {
      const ended = run;
      run = {};
      // The middleware may still be storing a reply that was stopped. It reports its own failures.
      await ended.stored?.catch(() => {});
      const { hasReceipts, receiptId } = ended;
      const message = messages.at(-1);
      if (message?.role !== 'assistant' || message.parts.every(({ type }) => type === 'step-start')) return;
      await write(async (chat) => {
        let lastId = savedLastId;
        if (receiptId !== undefined) {
          const last = splitAtSteering(message).findLast(({ role }) => role === 'assistant')!;
          await chat.saveUiReply({ message: last, receiptId }).catch(ignoreNotFound);
          if (!isSteered(message)) return;
          lastId = last.id;
        } else if (hasReceipts) return;
        // No receipt stands for the whole reply, so it takes a resend.
        if (await isStillLast(chat, lastId)) await resend(chat, messages, isAborted ? 'stopped' : undefined);
      });
    },
    async fork({ toUiMessageId, ...request }) {
      await isOwn();
      if (toUiMessageId !== undefined && (request.toMessageId ?? request.toTurn) !== undefined)
        throw invalidField('toUiMessageId', 'give only one of toTurn, toMessageId and toUiMessageId.');
      const point =
        toUiMessageId === undefined ? {} : { toMessageId: await storedIdOf(sync.chat, toUiMessageId) };
      return turnlogChat({ ...options, ...(await sync.fork({ ...request, ...point })) });
    },
  };
}

/** A resend that comes after the user's next question, or after a deletion, would undo that. */
async function isStillLast(chat: ConversationHandle, id: string | undefined): Promise<boolean> {
  if (id === undefined) return true;
  const lastTurn = await chat.listUiMessages({ newestFirst: true, limit: 1 }).catch(ignoreNotFound);
  return lastTurn?.messages.some(({ message }) => message.id === id) ?? false;
}

/** The index of the newest question that is stored and is not the last message, which may have been edited. Or -1. */
async function lastSharedQuestion(
  chat: ConversationHandle,
  messages: readonly ChatMessage[],
  call?: CallOptions,
): Promise<number> {
  const indexes = new Map<unknown, number>(messages.slice(0, -1).map(({ id }, index) => [id, index]));
  try {
    for await (const { message } of chat.all('listUiMessages', { newestFirst: true, limit: 20 }, call)) {
      const index = indexes.get(message.id);
      if (index !== undefined && message.role === 'user') return index;
    }
  } catch (error) {
    ignoreNotFound(error);
  }
  return -1;
}

async function storedIdOf(chat: ConversationHandle, id: string): Promise<string> {
  for await (const { message, lastMessageId } of chat.all('listUiMessages', { newestFirst: true }))
    if (message.id === id || message.pieceOf === id) return lastMessageId;
  throw new TurnlogError('not_found', 'toUiMessageId: this conversation has no such message.', {
    path: 'toUiMessageId',
  });
}
