import { useChat, useChatQuery } from './chat.js';
import type { Conversation } from './types.js';

/** The conversation at the revision on screen. It is undefined until a past one is read, so today's never stands in. */
export function useShownConversation(): Conversation | undefined {
  const { conversation, atRevision } = useChat();
  const past = useChatQuery(
    ['conversation', atRevision],
    (api, options) => api.getConversation({ atRevision }, options),
    { enabled: atRevision !== undefined },
  );
  return atRevision === undefined ? conversation : past.data;
}
