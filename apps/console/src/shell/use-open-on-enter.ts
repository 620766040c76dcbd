import { useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useState } from 'react';
import type { CallOptions, Turnlog } from '#client';
import { useSession } from '../api/session.js';
import { navigate, type Route } from '../navigation/route.js';
import { exactMatches, ignoreInvalidId } from './conversation-search.js';
import type { ConversationSearch } from './use-conversation-search.js';

interface OpenOnEnter {
  readonly enter: () => void;
  /** Enter has found neither an exact id nor a single match. */
  readonly hasMissed: boolean;
  readonly error: Error | null;
}

/**
 * Enter opens what has exactly this id, or else the only match. It may be pressed before the search has begun or ended,
 * so `search` is undefined until it is the finished search for this text.
 */
export function useOpenOnEnter(text: string, search: ConversationSearch | undefined): OpenOnEnter {
  const { client } = useSession();
  const [press, setPress] = useState<{ text: string; number: number; outcome?: 'opened' | 'missed' }>();
  if (press && press.text !== text) setPress(undefined);

  const isWaiting = press !== undefined && press.outcome === undefined;
  const { data: exact, error } = useQuery({
    queryKey: ['exact id', press?.text, press?.number],
    queryFn: ({ signal }) => exactRoute(client, text, { signal }),
    enabled: isWaiting,
  });
  const isKnown = isWaiting && exact !== undefined && (exact !== null || search !== undefined);
  const open = useEffectEvent(() => {
    const route = exact ?? (search && onlyMatch(search));
    if (route) navigate(route);
    setPress(press && { ...press, outcome: route ? 'opened' : 'missed' });
  });
  useEffect(() => {
    if (isKnown) open();
  }, [isKnown]);

  return {
    enter: () => setPress(text === '' ? undefined : { text, number: (press?.number ?? 0) + 1 }),
    hasMissed: press?.outcome === 'missed',
    error,
  };
}

async function exactRoute(client: Turnlog, id: string, options: CallOptions): Promise<Route | null> {
  const [first] = await exactMatches(client, id, options);
  if (first?.conversationId === id) return { conversation: id };
  if (first) return { user: id };
  // A user may have memories and no conversation.
  const page = await client.listMemories({ userId: id, limit: 1 }, options).catch(ignoreInvalidId);
  return page?.memories.length ? { user: id } : null;
}

/** The one conversation that was found, or the one user who has all of them. */
function onlyMatch({ found, users }: ConversationSearch): Route | undefined {
  const [first, second] = found;
  if (first && !second) return { conversation: first.conversationId };
  const [user] = users;
  return users.length === 1 && found.every(({ userId }) => userId === user) ? { user } : undefined;
}
