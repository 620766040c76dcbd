import { asks, firstPersonCount, tellsEvent, tellsWhen } from '../language/cues.js';
import { type Statement, statementOf, topics } from '../language/topics.js';
import { withoutAccents, wordsOf } from '../language/words.js';
import { isLookupPassage } from '../lookups.js';
import { endsOf, type SearchedMessage, sentencesOf } from '../text.js';

/** What ranking needs to know about a message without reading it, as bits. */
export const Trait = {
  hasText: 1 << 0,
  /** Besides its own text it holds a lookup, so it is never recalled whole. */
  holdsLookup: 1 << 1,
  asks: 1 << 2,
  onlyAsks: 1 << 3,
  tellsWhen: 1 << 4,
  mentionsSelf: 1 << 5,
  aboutSelf: 1 << 6,
  hasNumber: 1 << 7,
  tellsEvent: 1 << 8,
} as const;

/** Each topic takes two bits from here on, so 32 bits hold eleven topics. */
const firstTopicBit = 9;
const maxReadChars = 4_000;
/** The shares of words in the first person from which a message has `mentionsSelf` and `aboutSelf`. */
const selfShares = { mentions: 0.02, about: 0.06 };
/** A greeting or a "Thanks!" beside a question states nothing. */
const longestAsideChars = 12;

/** The bit of a message that states a topic. One with a value has the bit of a bare statement too. */
export function topicTrait(topic: number, statement: Statement): number {
  return 1 << (firstTopicBit + 2 * topic + Number(statement === 'withValue'));
}

export function topicsStatedBy(traits: number): number[] {
  return traits >>> firstTopicBit === 0
    ? []
    : [...topics.keys()].filter((topic) => traits & topicTrait(topic, 'bare'));
}

export function traitsOf({ cleanPassages, role, speaker }: SearchedMessage): number {
  let traits = 0;
  for (const passage of cleanPassages) traits |= isLookupPassage(passage) ? Trait.holdsLookup : Trait.hasText;
  const spoken = cleanPassages.flatMap((passage) => (passage.role === 'tool' ? [] : passage.text));
  const text = withoutAccents(endsOf(spoken.join('\n'), maxReadChars));

  const sentences = [...sentencesOf(text)];
  const statements = sentences.filter((sentence) => !asks(sentence));
  if (statements.length < sentences.length) {
    traits |= Trait.asks;
    if (statements.every((each) => each.length <= longestAsideChars && !/\d/.test(each)))
      traits |= Trait.onlyAsks;
  }
  if (/\d/.test(text)) traits |= Trait.hasNumber;
  if (tellsEvent(text)) traits |= Trait.tellsEvent;
  if (tellsWhen(text)) traits |= Trait.tellsWhen;

  const words = wordsOf(text);
  const selfShare = firstPersonCount(words) / words.length;
  if (selfShare >= selfShares.mentions) traits |= Trait.mentionsSelf;
  if (selfShare >= selfShares.about) traits |= Trait.aboutSelf;

  // An assistant has no job or home, but in a chat between people the second speaker has its role.
  const isPerson = role === 'user' || speaker !== undefined;
  return isPerson ? traits | topicTraitsOf(sentences) : traits;
}

export function topicTraitsOf(sentences: readonly string[]): number {
  let traits = 0;
  for (const sentence of sentences) {
    // "I moved to Lisbon, any tips?" states something before its last comma.
    const stated = asks(sentence) ? sentence.slice(0, sentence.lastIndexOf(',') + 1) : sentence;
    for (const [index, topic] of topics.entries()) {
      const statement = statementOf(topic, stated);
      if (statement) traits |= topicTrait(index, 'bare') | topicTrait(index, statement);
    }
  }
  return traits;
}
