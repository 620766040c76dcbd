import { cutToTokens } from '../../tokens/encoding.js';
import type { Room, Wording } from './wording.js';

function cut(text: string, { tokens, reference }: Room): string {
  return `${cutToTokens(text, tokens)}\n${reference}`.trimStart();
}

/** Keeps the start of a text, and the start of a call's arguments as one string. */
export const wordingV1: Wording = {
  text: (text, _role, room) => cut(text, room),
  call: (call, room) => ({ ...call, arguments: JSON.stringify({ shortened: cut(call.arguments, room) }) }),
};
