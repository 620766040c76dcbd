import { topicsStatedBy, topicTrait } from '../keywords/traits.js';
import { type Candidate, locate, newestFirst } from './history.js';
import type { Searched } from './rank-messages.js';

/** A pattern can mistake a sentence for a statement, so the newest few are taken and not only the last. */
const newestTaken = { withValue: 6, bare: 2 };
const maxScanned = 512;

/** Keeps a fact about oneself, such as a job or a home, from being recalled without what replaced it. */
export class NewestFacts {
  private readonly byTopic = new Map<number, Candidate[]>();

  constructor(private readonly searched: Searched) {}

  /** The newest statements on what the query asks about its own speaker, newest first. */
  askedFor(): Candidate[] {
    const { query, namedSpeakers } = this.searched;
    if (namedSpeakers.size > 0 && !query.isFirstPerson) return [];
    return query.topics.flatMap((topic) => newestOf(this.statementsOn(topic), topic));
  }

  /** What the same speaker said later on the topics that a message states, newest first. */
  updatesOf(message: Candidate): Candidate[] {
    return topicsStatedBy(message.traits).flatMap((topic) => {
      const later = this.statementsOn(topic).filter(
        (other) => other.speaker === message.speaker && newestFirst(other, message) < 0,
      );
      return newestOf(later, topic);
    });
  }

  private statementsOn(topic: number): Candidate[] {
    const known = this.byTopic.get(topic);
    if (known) return known;
    // Statements with a value are scanned apart, so that no number of bare ones can hide them.
    const found = [...this.scan(topicTrait(topic, 'withValue')), ...this.scan(topicTrait(topic, 'bare'))];
    const statements = [...new Map(found.map((each) => [each.entry, each])).values()].sort(newestFirst);
    this.byTopic.set(topic, statements);
    return statements;
  }

  /** The newest messages that have the trait, each text once. */
  private *scan(trait: number): Generator<Candidate> {
    const { query, historiesWith } = this.searched;
    const seen = new Set<string>();
    for (const history of historiesWith(trait)) {
      for (const message of history.index.withTraits(trait)) {
        const { traits, speaker, fingerprint } = message;
        const said = `${speaker} ${fingerprint}`;
        if (fingerprint === query.fingerprint || seen.has(said)) continue;
        const located = locate(history.transcript, message);
        if (located && !history.offers(located)) continue;
        if (located)
          yield { history, turn: located.turn, entry: located.entry, traits, speaker, fingerprint };
        if (seen.add(said).size === maxScanned) return;
      }
    }
  }
}

function newestOf(statements: readonly Candidate[], topic: number): Candidate[] {
  const left = { ...newestTaken };
  return statements.filter(({ traits }) => {
    const kind = traits & topicTrait(topic, 'withValue') ? 'withValue' : 'bare';
    return left[kind]-- > 0;
  });
}
