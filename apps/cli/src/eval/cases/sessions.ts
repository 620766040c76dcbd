import type { History } from '../../import/formats/history.js';
import { sumOf } from '../prompts/share.js';
import type { Case } from './case.js';

/** Each session of a case as a history of its own. A case without sessions is one. */
export function sessionsOf({ history, sessionLengths }: Case): History[] {
  if (!sessionLengths) return [history];
  // A `system` field puts a message ahead of the sessions, and holds for all of them.
  const instructions = history.messages.slice(0, history.messages.length - sumOf(sessionLengths, Number));
  let end = instructions.length;
  return sessionLengths
    .map((length) => history.messages.slice(end, (end += length)))
    .filter((messages) => messages.length > 0)
    .map((messages) => ({ ...history, messages: [...instructions, ...messages] }));
}
