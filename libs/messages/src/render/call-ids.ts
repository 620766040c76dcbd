import { createHash } from 'node:crypto';
import { namedCall, ownIdOf } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import type { Target } from './rendering.js';
import type { CallPair } from './rounds.js';

const plainId = /^[\w-]+$/;
const printableId = /^[!-~]+$/;
const nineCharacters = /^[A-Za-z\d]{9}$/;
/** A stored id of this shape is replaced too, so that it cannot collide with a derived one. */
const derivedId = /^call_tl\d+_\d+$/;
/** Servers of open models write longer ids than OpenAI takes. */
const longestOwnId = 64;

/** For the call at this index among those of its message. */
export function derivedCallId(messageId: number, index: number): string {
  return `call_tl${messageId}_${index}`;
}

function isAccepted({ call: { id }, stored }: CallPair, { format, counter: { rules } }: Target): boolean {
  if (rules?.callIds === 'nine-characters') return nineCharacters.test(id);
  const isNative = stored.message.format === format;
  const isKnown = rules?.vendor !== undefined;
  // The API may be stricter than the model, if that is not known or the format is one vendor's. An id that is in the
  // prompt's own format is taken to have come from that API.
  const takesAny = rules?.callIds === 'any' && (isNative || (isKnown && codecs[format].maker === undefined));
  const longest = Math.max(codecs[format].longestCallId, takesAny && isKnown && isNative ? longestOwnId : 0);
  return (takesAny ? printableId : plainId).test(id) && id.length <= longest && !derivedId.test(id);
}

/** Nine characters leave no room for a reserved shape, so an id that is in use is hashed again. */
function nineCharactersFor(seed: string, takenIds: ReadonlySet<string>): string {
  let id = seed;
  for (let attempt = 0; attempt <= takenIds.size; attempt++) {
    const number = createHash('sha256').update(id).digest().readBigUInt64BE();
    id = number.toString(36).padStart(9, '0').slice(-9);
    if (!takenIds.has(id)) break;
  }
  return id;
}

/** The call's own id, unless the model would refuse it or it is in use. A new one is the same in every prompt. */
export function idFor(pair: CallPair, target: Target, takenIds: ReadonlySet<string>): string {
  const { call, index, stored } = pair;
  const isFree = !takenIds.has(call.id) && !stored.reusedCalls?.includes(call.id);
  const hasId = call.dialect !== namedCall && ownIdOf(call) !== undefined;
  if (hasId && isFree && isAccepted(pair, target)) return call.id;
  const derived = derivedCallId(stored.messageId, index);
  return target.counter.rules?.callIds === 'nine-characters' ? nineCharactersFor(derived, takenIds) : derived;
}
