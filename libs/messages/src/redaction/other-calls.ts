import { callsIn, ownIdOf, type Call } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import { canonicalText } from '../same-message.js';
import { aroundMarks } from './fits-mask.js';

// Gemini's calls need no ids, so a new call of a tool can look just like an old one whose arguments were masked.

/** What can tell one message's calls from another's. A list is empty where there is nothing to go by. */
interface CallTraits {
  readonly signatures: readonly string[];
  readonly ids: readonly string[];
  /** Undefined where any are masked, or where there are none, as when a client has cleared them. */
  readonly arguments?: string;
}

/** A resent message is compared with many stored ones. */
const knownTraits = new WeakMap<Message, CallTraits>();

function argumentsOf(calls: readonly Call[]): string {
  return calls.map((call) => canonicalText(call.arguments)).join('');
}

function isMasked(text: string): boolean {
  return aroundMarks(text).length > 1;
}

function traitsOf(message: Message): CallTraits {
  const known = knownTraits.get(message);
  if (known) return known;
  const calls = callsIn(message);
  const allArguments = argumentsOf(calls);
  const traits = {
    // Python's SDK and JavaScript's write base64 in different alphabets.
    signatures: calls.flatMap((call) => call.thoughtSignature?.replaceAll(/[+/=_-]/g, '') ?? []),
    ids: calls.flatMap((call) => ownIdOf(call) ?? []).filter((id) => !isMasked(id)),
    arguments: isMasked(allArguments) || /^(?:\{})*$/.test(allArguments) ? undefined : allArguments,
  };
  knownTraits.set(message, traits);
  return traits;
}

/** The length of the arguments of its calls, in a format that pairs calls by name. Every copy has the same. */
export function argumentChars(message: Message): number | undefined {
  const pairsByName = codecs[message.format].resultsPairByPosition && message.calls.length > 0;
  return pairsByName ? argumentsOf(callsIn(message)).length : undefined;
}

export interface StoredCalls {
  /** As it reads now: whole, masked, or absent once it is erased. */
  readonly message: Message | undefined;
  readonly count: number;
  /** As it was before any masking. */
  readonly argumentChars: number | undefined;
}

/** Whether the calls of `sent` are surely not the stored ones. It is always false in a format that pairs by id. */
export function hasOtherCalls(stored: StoredCalls, sent: Message): boolean {
  if (!codecs[sent.format].resultsPairByPosition || sent.calls.length === 0) return false;
  const resent = traitsOf(sent);
  const kept = stored.message?.format === sent.format ? traitsOf(stored.message) : undefined;
  for (const list of ['signatures', 'ids'] as const) {
    const own = kept?.[list] ?? [];
    if (own.length > 0 && resent[list].length > 0) return !resent[list].some((one) => own.includes(one));
  }
  // A client may have joined or split the chunks of a reply.
  if (stored.count !== sent.calls.length || resent.arguments === undefined) return false;
  if (kept?.arguments !== undefined) return kept.arguments !== resent.arguments;
  return stored.argumentChars !== undefined && stored.argumentChars !== resent.arguments.length;
}
