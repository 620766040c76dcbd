import { type Scope, TurnlogError } from '#contracts';
import type { Caller } from './call.js';

/** `need` names what needs the scope in the error, where only a part of the call does. */
export function requireScope({ scopes }: Caller, scope: Scope, need = 'This call'): void {
  if (scopes.includes(scope)) return;
  throw new TurnlogError('forbidden', `${need} needs the scope "${scope}". Use a key that has it.`);
}
