import type { Transcript } from '#conversation';
import type { Message } from '#messages';
import type { Query } from '../keywords/query.js';
import type { MessageFacts } from '../keywords/terms.js';
import { Trait } from '../keywords/traits.js';
import { isLookup } from '../lookups.js';
import type { Indexed } from '../ranking/match.js';
import { besideInTurn, type History, locate, type Located } from './history.js';

// Asking for a fact, looking it up and telling it again all repeat its words. None of that may outrank the fact.

/** How far apart a call and its results may be. */
const exchangeReach = 64;
/** How far from a lookup the request for it and the reply from it may be. */
const lookupReach = 8;
const shares = { replyFromLookup: 0.2, request: 0.3 };
const longestRequestTokens = 20;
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
export function shareBesideLookups({ transcript, index }: History, message: Located & MessageFacts): number {
  const { role, calls, results, tokens } = message.entry;
  if (index.hidden.size === 0 || calls?.length || results?.length) return 1;
  const hasLookup = (side: 'before' | 'after'): boolean =>
    besideInTurn(transcript, message, side, lookupReach).some(({ revision }) => index.hidden.has(revision));
  if (role !== 'user') return hasLookup('before') ? shares.replyFromLookup : 1;
  // Some agents search on every turn, also when the user tells them something.
  const tellsLittle = tokens <= longestRequestTokens && !(message.traits & Trait.hasNumber);
  return (tellsLittle || message.traits & Trait.onlyAsks) && hasLookup('after') ? shares.request : 1;
}

/** The share of its score that a match keeps as a hit of a search. */
export function shareAsHit(
  history: History,
  match: Indexed,
  query: Query,
  { includeCopies = false } = {},
): number {
  const { transcript, index } = history;
  const facts = index.factsOf(match.revision);
  if (!facts) return 0;
  const onlyAsks = (facts.traits & Trait.onlyAsks) !== 0;
  // Finding a message in the transcript may unpack a page of it.
  const located = index.hidden.size > 0 ? locate(transcript, match) : undefined;
  const share = located ? shareBesideLookups(history, { ...located, ...facts }) : 1;
  if (facts.fingerprint !== query.fingerprint) return onlyAsks ? shares.request * share : share;

  if (includeCopies) return 1;
  // A copy of the query is no hit if it asked for something. If it is a statement, it is what is searched for.
  if (onlyAsks || share === shares.request) return 0;
  if (!awaitsReply(transcript, match)) return share;
  return query.wordCount < fewestWordsOfOwnMessage ? shares.request : 0;
}

/** Whether the message opens the latest turn, and the reply to it is still to come. */
function awaitsReply(transcript: Transcript, { turn, revision }: Indexed): boolean {
  const latest = transcript.nthNewest(1);
  if (latest?.turn !== turn || latest.messages[0]?.revision !== revision) return false;
  const { role, calls } = latest.messages.at(-1)!;
  return role !== 'assistant' || Boolean(calls?.length);
}
