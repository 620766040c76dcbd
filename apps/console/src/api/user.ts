import { useMutation, type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { CallOptions, Turnlog } from '#client';
import { collect, maxPageSize } from '#contracts';
import { queryClient, useSession } from './session.js';
import type { Memory } from './types.js';

/** The prefix of every query that is read again when the console changes what is remembered of the user. */
export function userKey(userId: string): string[] {
  return ['user', userId];
}

/** All of them, newest first: the API can neither search memories nor read one by its id. */
export function readMemories(client: Turnlog, userId: string, options: CallOptions): Promise<Memory[]> {
  return collect(client.all('listMemories', { userId, limit: maxPageSize }, options));
}

/** A user has no revision to watch, so the list itself is polled, and less often if it takes several requests. */
export function useMemories(userId: string): UseQueryResult<Memory[]> {
  const { client } = useSession();
  return useQuery({
    queryKey: [...userKey(userId), 'memories'],
    queryFn: ({ signal }) => readMemories(client, userId, { signal }),
    refetchInterval: ({ state }) =>
      state.data !== undefined && (state.data.length <= maxPageSize ? 5000 : 60_000),
    refetchOnWindowFocus: true,
  });
}

/** A command about a user. It stays pending until their queries are read again, so its effect is on screen. */
export function useUserCommand<Input, Result>(
  userId: string,
  send: (client: Turnlog, input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  const { client } = useSession();
  return useMutation({
    mutationFn: (input: Input) => send(client, input),
    onSettled: () => queryClient.invalidateQueries({ queryKey: userKey(userId) }),
  });
}
