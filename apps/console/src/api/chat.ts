import {
  useMutation,
  type UseMutationResult,
  useQuery,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { CallOptions, ConversationHandle } from '#client';
import { queryClient } from './session.js';
import type { Conversation } from './types.js';

export interface Chat {
  readonly api: ConversationHandle;
  /** As it is now. */
  readonly conversation: Conversation;
  /** Set while the operator looks at the past, which cannot be changed. */
  readonly atRevision: number | undefined;
}

export const ChatContext = createContext<Chat | undefined>(undefined);

export function useChat(): Chat {
  const chat = use(ChatContext);
  if (!chat) throw new Error('No conversation is open.');
  return chat;
}

/** The prefix of every query that is read again when the conversation changes. */
export function chatKey(conversationId: string): string[] {
  return ['chat', conversationId];
}

/** The query for the conversation itself, whose revision tells when the others are out of date. */
export function conversationKey(conversationId: string): string[] {
  return ['head', conversationId];
}

/** The prefix of the queries for the list of conversations. */
export const conversationsKey = ['conversations'];

export function useChatQuery<Data>(
  key: readonly unknown[],
  read: (api: ConversationHandle, options: CallOptions) => Promise<Data>,
  options: Pick<UseQueryOptions<Data>, 'enabled' | 'placeholderData' | 'refetchInterval' | 'staleTime'> = {},
): UseQueryResult<Data> {
  const { api } = useChat();
  return useQuery({
    queryKey: [...chatKey(api.conversationId), ...key],
    queryFn: ({ signal }) => read(api, { signal }),
    ...options,
  });
}

/** A command. Whether it succeeds or not, the conversation is read again at once. */
export function useCommand<Input, Result>(
  send: (api: ConversationHandle, input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  const { api } = useChat();
  return useMutation({
    mutationFn: (input: Input) => send(api, input),
    onSettled: () => refetchConversation(api.conversationId),
  });
}

export function refetchConversation(conversationId: string): void {
  void queryClient.invalidateQueries({ queryKey: conversationKey(conversationId) });
}

/** The `meta` of a query that quotes the conversation, and is not read again on each change. An erasure drops it. */
export const findingMeta = { isFinding: true };

export function resetFindings(): void {
  void queryClient.resetQueries({ predicate: ({ meta }) => meta?.isFinding === true });
}

/** For a longer log, a check that reads all of it runs only when the operator asks. */
export function isQuickToScan({ revision }: Conversation): boolean {
  return revision <= 10_000;
}
