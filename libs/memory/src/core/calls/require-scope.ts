import { type Scope, TurnlogError } from '#contracts';
import type { Caller } from './call.js';

/** `need` says what takes the scope, where that is less than the whole call. */
export function requireScope({ scopes }: Caller, scope: Scope, need = 'This call'): void {
  if (scopes.includes(scope)) return;
  throw new TurnlogError('forbidden', `${need} needs the scope "${scope}". Use a key that has it.`);
}
