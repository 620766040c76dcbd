import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';
import { Turnlog } from '#client';
import { hasErrorCode } from '#contracts';

export interface Session {
  readonly client: Turnlog;
  readonly hasKey: boolean;
  /** The server has refused the key, or the lack of one. */
  readonly needsKey: boolean;
}

/** In `sessionStorage`, so that the key ends with the tab. */
const keyItem = 'turnlog.apiKey';

const listeners = new Set<() => void>();
let session = sessionWith(sessionStorage.getItem(keyItem) ?? '');

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeRefusal }),
  mutationCache: new MutationCache({ onError: noticeRefusal }),
  defaultOptions: {
    // The client retries by itself. Nothing is cached once it leaves the screen, because someone may erase it.
    queries: { retry: false, networkMode: 'always', refetchOnWindowFocus: false, gcTime: 0 },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

export function useSession(): Session {
  return useSyncExternalStore(subscribe, () => session);
}

/** Rejects, and keeps nothing, unless the key can read. */
export async function signIn(apiKey: string): Promise<void> {
  const next = sessionWith(apiKey);
  await next.client.getSettings();
  sessionStorage.setItem(keyItem, apiKey);
  queryClient.removeQueries();
  change(next);
}

export function signOut(): void {
  sessionStorage.removeItem(keyItem);
  change({ ...sessionWith(''), needsKey: true });
}

function sessionWith(apiKey: string): Session {
  const client = new Turnlog({ url: new URL('.', location.href).href, apiKey, maxRetries: 1 });
  return { client, hasKey: apiKey !== '', needsKey: false };
}

function noticeRefusal(error: unknown): void {
  if (hasErrorCode(error, 'unauthenticated')) signOut();
}

function change(next: Session): void {
  session = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
