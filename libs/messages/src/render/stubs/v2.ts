import type { Call } from '../../content/entry.js';
import { countTokens, fitsTokens } from '../../tokens/encoding.js';
import { shortArguments } from './short-arguments.js';
import { shortText } from './short-text.js';
import type { Room, Wording } from './wording.js';

/** Arguments that are mostly short values would only grow by the reference, so they stay as they are. */
function shortCall(call: Call, room: Room): Call {
  const json = shortArguments(call.arguments, room);
  return fitsTokens(call.arguments, countTokens(json)) ? call : { ...call, arguments: json };
}

/** Keeps the start, the error lines and the end of a text, and the fields and types of a call's arguments. */
export const wordingV2: Wording = {
  text: (text, role, { tokens, reference }) => `${shortText(text, role, tokens)}\n${reference}`.trimStart(),
  call: shortCall,
};
