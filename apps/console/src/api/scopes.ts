import { createContext, use } from 'react';
import type { Scope } from '#contracts';
import type { Caller } from './types.js';

/** Known before any view is drawn. A key's scopes never change, so they are read once. */
export const CallerContext = createContext<Caller | undefined>(undefined);

/** Whether the key has all of these scopes. A server without keys allows everything. */
export function useCan(...needed: Scope[]): boolean {
  const caller = use(CallerContext);
  if (!caller) throw new Error('The key has not been checked.');
  return needed.every((scope) => caller.scopes.includes(scope));
}
