import type { MessageEntry, Transcript } from '#conversation';
import type { Message } from '#messages';
import type { Query } from '../keywords/query.js';
import { Trait } from '../keywords/traits.js';
import { isLookup } from '../lookups.js';
import type { Indexed } from '../ranking/match.js';
import { besideInTurn, type History, locate, type Located } from './history.js';

// Asking for a fact, looking it up and telling it again all repeat its words. None of that may outrank the fact.

/** How far apart a call and its results may be. */
const exchangeReach = 64;
/** How far from a lookup the request for it and the reply from it may be. */
const lookupReach = 8;
const shares = { replyFromLookup: 0.2, requestForLookup: 0.5, question: 0.3 };
/** A shorter statement that equals the query is more likely to be what is searched for than to be its source. */
const fewestWordsOfOwnMessage = 4;

/**
 * The revisions that indexing a message hides: its own if it is a lookup, and that of its call if its result
 * shows the call to be one, under whatever name. `hidden` has those that are known so far.
 */
export function lookupsShownBy(
  { message, ...located }: Located & { message: Message },
  transcript: Transcript,
  hidden: ReadonlySet<number>,
): number[] {
  const { revision, results } = located.entry;
  const isOwn = isLookup(message);
  if (!results?.length || (!isOwn && hidden.size === 0)) return isOwn ? [revision] : [];
  const before = besideInTurn(transcript, located, 'before', exchangeReach);
  const call = before.find(({ calls }) => results.every((result) => calls?.includes(result)));
  if (!call) return isOwn ? [revision] : [];
  if (hidden.has(call.revision)) return message.role === 'tool' || isOwn ? [revision] : [];
  if (!isOwn) return [];

  const earlierLookups = before.slice(0, before.indexOf(call)).filter((each) => hidden.has(each.revision));
  const answered = new Set([...results, ...earlierLookups.flatMap((each) => each.results ?? [])]);
  return call.calls!.every((each) => answered.has(each)) ? [revision, call.revision] : [revision];
}

/** The share of its score that a message keeps, given the lookups in its turn. */
export function shareBesideLookups({ transcript, index }: History, located: Located): number {
  const { role, calls, results } = located.entry;
  if (index.hidden.size === 0 || calls?.length || results?.length) return 1;
  const isHidden = ({ revision }: MessageEntry): boolean => index.hidden.has(revision);
  const side = role === 'user' ? 'after' : 'before';
  if (!besideInTurn(transcript, located, side, lookupReach).some(isHidden)) return 1;
  return role === 'user' ? shares.requestForLookup : shares.replyFromLookup;
}

/** The share of its score that a match keeps as a hit of a search. A copy of the query keeps none. */
export function shareAsHit(history: History, match: Indexed, query: Query): number {
  const { transcript, index } = history;
  const facts = index.factsOf(match.revision);
  if (!facts) return 0;
  const onlyAsks = facts.traits & Trait.onlyAsks;
  if (facts.fingerprint === query.fingerprint) {
    if (query.wordCount < fewestWordsOfOwnMessage) return onlyAsks && query.wordCount > 1 ? 0 : 1;
    if (onlyAsks || awaitsReply(transcript, match)) return 0;
  }
  // Finding a message in the transcript may unpack a page of it.
  const located = index.hidden.size > 0 ? locate(transcript, match) : undefined;
  return (onlyAsks ? shares.question : 1) * (located ? shareBesideLookups(history, located) : 1);
}

/** Whether the message opens the latest turn, and the reply to it is still to come. */
function awaitsReply(transcript: Transcript, { turn, revision }: Indexed): boolean {
  const latest = transcript.nthNewest(1);
  if (latest?.turn !== turn || latest.messages[0]?.revision !== revision) return false;
  const { role, calls } = latest.messages.at(-1)!;
  return role !== 'assistant' || Boolean(calls?.length);
}
