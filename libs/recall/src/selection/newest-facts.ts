import { topicsStatedBy, topicTrait } from '../keywords/traits.js';
import { type Candidate, type History, locate } from './history.js';
import type { Searched } from './rank-messages.js';

/** A pattern can mistake a sentence for a statement, so the newest few are taken and not only the last. */
const newestTaken = { withValue: 6, bare: 2 };
const maxScanned = 512;

/** Keeps a fact about oneself, such as a job or a home, from being recalled without what replaced it. */
export class NewestFacts {
  private readonly byTopic = new Map<number, Candidate[]>();

  constructor(
    private readonly history: History,
    private readonly searched: Searched,
  ) {}

  /** The newest statements on what the query asks about its own speaker, newest first. */
  askedFor(): Candidate[] {
    const { query, namedSpeakers } = this.searched;
    if (namedSpeakers.size > 0 && !query.isFirstPerson) return [];
    return query.topics.flatMap((topic) => newestOf(this.statementsOn(topic), topic));
  }

  /** What the same speaker said later on the topics that a message states, newest first. */
  updatesOf({ traits, speaker, entry }: Candidate): Candidate[] {
    return topicsStatedBy(traits).flatMap((topic) => {
      const later = this.statementsOn(topic).filter(
        (other) => other.speaker === speaker && other.entry.messageId > entry.messageId,
      );
      return newestOf(later, topic);
    });
  }

  private statementsOn(topic: number): Candidate[] {
    const known = this.byTopic.get(topic);
    if (known) return known;
    const { index, transcript } = this.history;
    const { query, beforeTurn } = this.searched;
    const found = new Map<number, Candidate>();
    // Statements with a value are scanned apart, so that no number of bare ones can hide them.
    for (const kind of ['withValue', 'bare'] as const) {
      const seen = new Set<string>();
      for (const message of index.withTraits(topicTrait(topic, kind))) {
        const said = `${message.speaker} ${message.fingerprint}`;
        if (message.turn >= beforeTurn || message.fingerprint === query.fingerprint || seen.has(said))
          continue;
        const located = locate(transcript, message);
        if (located) found.set(message.revision, { ...message, ...located });
        if (seen.add(said).size === maxScanned) break;
      }
    }
    const statements = [...found.values()].sort((a, b) => b.entry.messageId - a.entry.messageId);
    this.byTopic.set(topic, statements);
    return statements;
  }
}

function newestOf(statements: readonly Candidate[], topic: number): Candidate[] {
  const left = { ...newestTaken };
  return statements.filter(({ traits }) => {
    const kind = traits & topicTrait(topic, 'withValue') ? 'withValue' : 'bare';
    return left[kind]-- > 0;
  });
}
