import {
  convertToModelMessages,
  generateId,
  pipeUIMessageStreamToResponse,
  stepCountIs,
  streamText,
  validateUIMessages,
  wrapLanguageModel,
} from 'ai';
import { turnlogChat } from 'turnlog/ai-sdk';
import { liveReplyOf, startLiveReply } from './live-replies.mjs';
import { model, tools } from './model.mjs';

/** A real app takes this from its session, and checks the chat's owner in the routes that do not call `turnlogChat`. */
const userId = 'demo';

/** Each route answers JSON, or writes the response itself. */
export function routesFor(turnlog) {
  const chatOf = (conversationId) => turnlogChat({ turnlog, conversationId, userId, budget: 8000 });

  return {
    async 'POST /api/chats'({ body, response }) {
      const messages = await validateUIMessages({ messages: body.messages, tools });
      const chat = chatOf(body.id);
      await liveReplyOf(body.id)?.stop();
      await chat.save(messages);
      const stopper = new AbortController();
      const result = streamText({
        model: wrapLanguageModel({ model, middleware: chat.middleware }),
        system: 'You help to plan trips. Be brief.',
        messages: await convertToModelMessages(messages, { tools, ignoreIncompleteToolCalls: true }),
        tools,
        stopWhen: stepCountIs(5),
        abortSignal: stopper.signal,
      });
      const stream = result.toUIMessageStream({
        originalMessages: messages,
        generateMessageId: generateId,
        messageMetadata: ({ part }) => (part.type === 'start' ? { model: model.modelId } : undefined),
        onFinish: chat.saveReply,
      });
      const live = startLiveReply(body.id, { messages, stream, stopper });
      await pipeUIMessageStreamToResponse({ response, stream: live.read() });
    },

    async 'GET /api/chats/:id'({ id }) {
      // Turnlog has the finished steps of a reply that is under way, and resuming would show those twice.
      const live = liveReplyOf(id);
      return { messages: live?.messages ?? (await chatOf(id).load()), isReplying: live !== undefined };
    },

    async 'GET /api/chats/:id/stream'({ id, response }) {
      const live = liveReplyOf(id);
      if (live) await pipeUIMessageStreamToResponse({ response, stream: live.replay() });
      else response.writeHead(204).end();
    },

    async 'POST /api/chats/:id/stop'({ id }) {
      await liveReplyOf(id)?.stop();
      return {};
    },

    async 'POST /api/chats/:id/branch'({ id, body }) {
      const forkId = generateId();
      await chatOf(id).fork({ forkId, toUiMessageId: body.messageId });
      return { id: forkId };
    },

    async 'GET /api/chats'({ query }) {
      const page = { limit: 20, cursor: query.get('cursor') ?? undefined };
      const list = await turnlog.listConversations({ userId, orderBy: 'last_message', ...page });
      const chats = list.conversations.map(({ conversationId, title, forkedFrom }) => ({
        id: conversationId,
        title: title ?? 'Untitled',
        isBranch: forkedFrom !== undefined,
      }));
      return { chats, nextCursor: list.nextCursor };
    },

    async 'PATCH /api/chats/:id'({ id, body }) {
      await turnlog.updateMetadata({ conversationId: id, metadata: { title: body.title || null } });
      return {};
    },

    async 'DELETE /api/chats/:id'({ id }) {
      await liveReplyOf(id)?.stop();
      await turnlog.deleteConversation({ conversationId: id });
      return {};
    },
  };
}
