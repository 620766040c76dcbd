import type { Query } from '../keywords/query.js';
import { Trait } from '../keywords/traits.js';
import type { Match } from '../ranking/match.js';
import { shareBesideLookups } from './echoes.js';
import {
  type Candidate,
  locate,
  type Located,
  neighboursOf,
  newestFirst,
  type Recallable,
} from './history.js';

/** See docs/reference/eval.md for the data on which these were chosen. */
const weights = {
  /** What a match lends to the first and the second message after it, and before it. */
  after: [0.3, 0.3],
  before: [0.3, 0.1],
  /** What a question lends to the next message on top of that, as an answer often repeats none of its words. */
  answer: 0.25,
  /** What a message borrows from the best match in its sitting. */
  sitting: 0.4,
  /** The share of that which is left after each message between the two. */
  sittingDecay: 0.97,
  /** Factors for a speaker whom the query names, and for the four traits below. */
  namedSpeaker: 2.7,
  mentionsSelf: 1.4,
  aboutSelf: 1.3,
  tellsEvent: 1.5,
  tellsWhen: 1.7,
  /** The power to which those four are raised where the query is not in the first person. */
  aboutOthers: 0.35,
  /** A message costs its tokens plus `fixedTokens`, to this power: a long one is more likely to hold the answer. */
  lengthPower: 0.5,
  lengthPowerForReplies: 0.2,
  fixedTokens: 30,
  /** What each further copy of a text keeps. */
  copy: 0.5,
  /** So many of the best matches lend to their sitting, up to so many messages away. */
  sittingSeeds: 32,
  sittingReach: 16,
};

/** A sitting is a run of messages with no longer pause than this between two of them. */
const sittingGapMs = 30 * 60_000;
/** By distance. */
const sittingShares = Array.from(
  { length: weights.sittingReach },
  (_, distance) => weights.sittingDecay ** distance,
);

export interface Searched {
  readonly query: Query;
  /** Best first. */
  readonly matches: readonly Match<Recallable>[];
  readonly namedSpeakers: ReadonlySet<number>;
  /** The conversations in which some message has one of the traits, the most recent first. */
  readonly historiesWith: (traits: number) => Iterable<Recallable>;
}

export interface Ranked extends Candidate {
  /** The score of its own match, or 0. */
  readonly own: number;
  /** How likely it is to matter, against the other messages. */
  readonly score: number;
  /** Its score for the tokens that it takes. */
  readonly worth: number;
}

/** A message while its score is added up. */
interface Scored extends Candidate {
  own: number;
  score: number;
  worth: number;
  fromNeighbours: number;
  fromSitting: number;
}

/** The messages in and around the matches, best for their tokens first. Its cost follows the number of matches. */
export function rankMessages(searched: Searched): Ranked[] {
  const { query } = searched;
  const copies = new Map<number, number>();
  const ranked = borrowScores(searched).filter(({ fingerprint }) => fingerprint !== query.fingerprint);
  for (const message of ranked) {
    const borrowed = message.own + message.fromNeighbours + weights.sitting * message.fromSitting;
    message.score = borrowed * priorOf(message, searched) * shareBesideLookups(message.history, message);
    message.worth = worthOf(message.score, message.entry.tokens, query);
  }
  for (const message of ranked.sort(byWorth)) {
    const earlier = copies.get(message.fingerprint) ?? 0;
    copies.set(message.fingerprint, earlier + 1);
    if (earlier > 0) message.worth *= weights.copy ** earlier;
  }
  return ranked.sort(byWorth);
}

export function worthOf(score: number, tokens: number, { refersToReply }: Query): number {
  const power = refersToReply ? weights.lengthPowerForReplies : weights.lengthPower;
  return score / (tokens + weights.fixedTokens) ** power;
}

/** Of equal messages the newer comes first. */
export function byWorth(a: Ranked, b: Ranked): number {
  return b.worth - a.worth || newestFirst(a, b);
}

/** Questions about people are answered where they speak of themselves and of what happened to them. */
function priorOf({ traits, speaker, entry }: Candidate, { query, namedSpeakers }: Searched): number {
  // The name on a tool's result is that of the tool.
  const bySpeaker = entry.role !== 'tool' && namedSpeakers.has(speaker) ? weights.namedSpeaker : 1;
  if (query.refersToReply) return bySpeaker;
  let prior = 1;
  if (traits & Trait.mentionsSelf) prior *= weights.mentionsSelf;
  if (traits & Trait.aboutSelf) prior *= weights.aboutSelf;
  if (traits & Trait.tellsEvent) prior *= weights.tellsEvent;
  if (traits & Trait.tellsWhen) prior *= weights.tellsWhen;
  return bySpeaker * (query.isFirstPerson ? prior : prior ** weights.aboutOthers);
}

function borrowScores({ matches }: Searched): Scored[] {
  const scored: Scored[] = [];
  const byRevision = new Map(
    Array.from(new Set(matches.map(({ source }) => source)), (source) => [source, new Map<number, Scored>()]),
  );
  const messageAt = (history: Recallable, located: Located): Scored | undefined => {
    const { turn, entry } = located;
    const messages = byRevision.get(history)!;
    const known = messages.get(entry.revision);
    if (known) return known;
    const facts = history.offers(located) ? history.index.factsOf(entry.revision) : undefined;
    if (!facts || !(facts.traits & Trait.hasText)) return undefined;
    // Spreading these into an object takes most of a search's time, as there is one for each of a thousand messages.
    const { traits, speaker, fingerprint } = facts;
    const message = {
      history,
      turn,
      entry,
      traits,
      speaker,
      fingerprint,
      own: 0,
      score: 0,
      worth: 0,
      fromNeighbours: 0,
      fromSitting: 0,
    };
    messages.set(entry.revision, message);
    scored.push(message);
    return message;
  };

  for (const [rank, match] of matches.entries()) {
    const { source } = match;
    const located = locate(source.transcript, match);
    const seed = located && messageAt(source, located);
    if (!seed) continue;
    seed.own = match.score;
    seed.fromSitting = Math.max(seed.fromSitting, match.score);
    for (const step of [1, -1] as const) {
      const shares = step > 0 ? weights.after : weights.before;
      const reach = rank < weights.sittingSeeds ? weights.sittingReach : shares.length;
      let distance = 0;
      let time = seed.entry.sentAt;
      for (const other of neighboursOf(source.transcript, seed, step, reach)) {
        // People may answer hours later, so a question reaches the next message across a pause.
        const isAnswer = step > 0 && distance === 0 && (seed.traits & Trait.asks) !== 0;
        const isAfterPause = Math.abs(other.entry.sentAt - time) > sittingGapMs;
        if (isAfterPause && !isAnswer) break;
        const message = messageAt(source, other);
        if (message) {
          message.fromNeighbours += match.score * ((shares[distance] ?? 0) + (isAnswer ? weights.answer : 0));
          message.fromSitting = Math.max(message.fromSitting, match.score * sittingShares[distance]!);
        }
        distance++;
        time = other.entry.sentAt;
      }
    }
  }
  return scored;
}
