import type { RecalledMessage } from '#context';
import type { Term } from '../keywords/terms.js';
import { topicsStatedBy, Trait } from '../keywords/traits.js';
import type { Candidate, Recallable } from './history.js';
import { NewestFacts } from './newest-facts.js';
import { bestPassages } from './passages.js';
import { byWorth, type Ranked, rankMessages, type Searched, worthOf } from './rank-messages.js';

const limits = {
  /** The prompt skips what it holds already or cannot fit, so this many times `recallTokens` are listed. */
  spares: 2.5,
  /** A message must be worth this share of the best one. */
  minWorth: 0.05,
  /** The room that a weak query earns is its strength to this power. */
  weaknessPower: 3,
  /** So many messages are listed however weak the query is. */
  fewestListed: 3,
  /** A longer message may go by its passages. */
  longTokens: 200,
  /** So many long messages are read for their passages. */
  cutMessages: 4,
  /** What passages are expected to take, and the share of the message's score that they hold. */
  passageTokens: 100,
  passageShare: 0.4,
  /** The best long match goes whole, right after this many messages, if it scores so many times the best short one. */
  longMatchPlace: 3,
  longMatchLead: 0.8,
  /** People tell of themselves in short messages, and long replies only repeat it. */
  longMatchLeadForSelf: 1.3,
  /** A weaker query earns no such place for a long match. */
  longMatchStrength: 0.6,
};
const labelTokens = 5;

export interface Selecting extends Searched {
  readonly recallTokens: number;
  /** From 0, for a query that matches only by common words, to 1. */
  readonly strength: number;
  readonly wordWeights: ReadonlyMap<Term, number>;
}

export interface Selected extends RecalledMessage {
  readonly history: Recallable;
  /** About what it takes. */
  readonly tokens: number;
  readonly rank: number;
}

/** One way to recall a message. */
interface Option extends Candidate {
  /** It goes by its best passages. */
  readonly isCut?: true;
}

/** What a prompt should recall, best first. A long message may be listed by its passages, and later whole. */
export async function selectMessages(request: Selecting): Promise<Selected[]> {
  const { query, wordWeights } = request;
  const options = withNewestFacts(rankOptions(request), new NewestFacts(request), request);
  const selected: Selected[] = [];
  for (const [rank, { history, turn, entry, traits, isCut }] of options.entries()) {
    const { messageId, revision } = entry;
    const hit = { history, turn, messageId, revision, rank };
    if (!isCut) {
      selected.push({ ...hit, tokens: labelTokens + entry.tokens });
      continue;
    }
    const message = await history.read(revision);
    const factsFirst = topicsStatedBy(traits).length > 0;
    const passages = message ? await bestPassages(message, { query, wordWeights, factsFirst }) : [];
    const tokens = labelTokens + limits.passageTokens;
    if (passages.length > 0) selected.push({ ...hit, passages, tokens });
  }
  return selected;
}

function isLong({ entry }: Candidate): boolean {
  return entry.tokens > limits.longTokens;
}

function canGoWhole({ entry, traits }: Candidate, recallTokens: number): boolean {
  return entry.tokens <= recallTokens && !(traits & Trait.holdsLookup);
}

function rankOptions(request: Selecting): Option[] {
  const { query, recallTokens } = request;
  const ranked = rankMessages(request);
  const whole = ranked.filter((message) => canGoWhole(message, recallTokens));
  const matched = ranked.filter(({ own }) => own > 0).sort((a, b) => b.own - a.own);
  const cut = matched
    .filter((message) => isLong(message) || !canGoWhole(message, recallTokens))
    .slice(0, limits.cutMessages)
    .map((message) => {
      const worth = worthOf(limits.passageShare * message.score, limits.passageTokens, query);
      return { ...message, worth: Math.max(message.worth, worth), isCut: true as const };
    });
  const all = [...cut, ...whole].sort(byWorth);
  const worthwhile = all.filter(({ worth }) => worth >= limits.minWorth * all[0]!.worth);
  const options = withinAllowance(worthwhile, request);

  // Its length would put it behind many weak short messages, but only the whole of it may answer the query.
  const longMatch = strongLongMatch(matched, request);
  return longMatch
    ? options.toSpliced(limits.longMatchPlace, 0, ...waysToRecall(longMatch, recallTokens))
    : options;
}

/** The best long match, unless a short one matches better. `matched` has the best first. */
function strongLongMatch(matched: readonly Ranked[], { query, strength }: Selecting): Ranked | undefined {
  const bestLong = matched.find(isLong);
  const bestShort = matched.find((message) => !isLong(message));
  if (!bestLong || strength < limits.longMatchStrength) return undefined;
  const lead =
    query.isFirstPerson && !query.refersToReply ? limits.longMatchLeadForSelf : limits.longMatchLead;
  return bestLong.own >= lead * (bestShort?.own ?? 0) ? bestLong : undefined;
}

function withinAllowance(options: readonly Option[], { recallTokens, strength }: Selecting): Option[] {
  let tokensLeft = recallTokens * (strength === 1 ? limits.spares : strength ** limits.weaknessPower);
  return options.filter(({ entry, isCut }, place) => {
    const tokens = labelTokens + (isCut ? limits.passageTokens : entry.tokens);
    const isTaken = tokens <= tokensLeft || (place < limits.fewestListed && tokens <= limits.longTokens);
    if (isTaken) tokensLeft -= tokens;
    return isTaken;
  });
}

/** Passages come first, so that something of a long message is recalled where the whole does not fit. */
function waysToRecall(message: Candidate, recallTokens: number): Option[] {
  const whole = canGoWhole(message, recallTokens) ? [message] : [];
  return isLong(message) || whole.length === 0 ? [{ ...message, isCut: true }, ...whole] : whole;
}

/** Puts the facts that the query asks for first, and each update before what it may replace. Drops repeats. */
function withNewestFacts(
  options: readonly Option[],
  facts: NewestFacts,
  { recallTokens }: Selecting,
): Option[] {
  const listed = new Map<string, Option>();
  const list = (option: Option): void => {
    const message = `${option.history.id} ${option.entry.revision}`;
    const key = `${message} ${option.isCut ? 'cut' : 'whole'}`;
    if (!listed.has(key) && !listed.has(`${message} whole`)) listed.set(key, option);
  };
  const shortest = (fact: Candidate): Option => waysToRecall(fact, recallTokens)[0]!;
  for (const option of [...facts.askedFor().map(shortest), ...options]) {
    for (const update of facts.updatesOf(option)) list(shortest(update));
    list(option);
  }
  return [...listed.values()];
}
