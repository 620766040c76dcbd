import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { type CallOptions, Turnlog } from '#client';
import { hasErrorCode, TurnlogError } from '#contracts';
import { fetchNoticingRateLimit, forgetRateLimit } from './rate-limit.js';
import { createStore, useStore } from './store.js';
import type { Caller } from './types.js';

export interface Session {
  readonly client: Turnlog;
  readonly hasKey: boolean;
  /** The server has refused the key, or the lack of one. */
  readonly needsKey: boolean;
  /** Why the console asks for a key again, unless the operator signed out. */
  readonly refusal?: Error;
}

/** In `sessionStorage`, so that the key ends with the tab. */
const keyItem = 'turnlog.apiKey';

const session = createStore(sessionWith(sessionStorage.getItem(keyItem) ?? ''));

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
  return useStore(session);
}

/** Rejects, and keeps nothing, unless the key can read. */
export async function signIn(apiKey: string): Promise<void> {
  const next = sessionWith(apiKey);
  await readCaller(next.client, { maxRetries: 0 });
  sessionStorage.setItem(keyItem, apiKey);
  queryClient.removeQueries();
  forgetRateLimit();
  session.set(next);
}

export function signOut(): void {
  askForKey();
}

/** Rejects unless the key can read, since every view needs that. */
export async function readCaller(client: Turnlog, options: CallOptions): Promise<Caller> {
  const caller = await client.getCaller({}, options);
  if (caller.scopes.includes('read')) return caller;
  const detail =
    'The console needs a key with the scope "read", which this one lacks. Ask an admin for another.';
  throw new TurnlogError('unauthenticated', detail);
}

function askForKey(refusal?: Error): void {
  sessionStorage.removeItem(keyItem);
  session.set({ ...sessionWith(''), needsKey: true, refusal });
}

function sessionWith(apiKey: string): Session {
  const url = new URL('.', location.href).href;
  const client = new Turnlog({ url, apiKey, maxRetries: 1, fetch: fetchNoticingRateLimit });
  return { client, hasKey: apiKey !== '', needsKey: false };
}

function noticeRefusal(error: Error): void {
  const { needsKey, hasKey } = session.get();
  // Several requests may be refused at once, and the first has the reason.
  if (hasErrorCode(error, 'unauthenticated') && !needsKey) askForKey(hasKey ? error : undefined);
}
