import {
  ascending,
  holdsPhrase,
  mayMatch,
  type SummaryContent,
  summaryContentSchema,
  type SweepFilter,
  versionsOf,
} from '#conversation';
import type { Conversation } from '../core/index.js';

/** Finds the summary revisions of one conversation that hold a sweep's text. */
export class TextSearch {
  /** The events that published them. */
  readonly holding = new Set<number>();
  private readThrough = 0;

  /** The text is undefined if a restore has lost its key. Then nothing holds it. */
  constructor(
    private readonly conversation: Conversation,
    private readonly filter: SweepFilter,
    private readonly text: string | undefined,
  ) {}

  /** Reads the revisions that were published since the last call, and that the other filters let through. */
  async readNew(): Promise<void> {
    const { state, contents } = this.conversation;
    const phrase = this.text?.trim();
    if (phrase === undefined) return;
    const revisions = state.summaries
      .all()
      .flatMap(versionsOf)
      .filter((version) => version.revision > this.readThrough && mayMatch(version, this.filter))
      .map(({ revision }) => revision);
    this.readThrough = state.head.revision;
    for await (const content of contents.scan(ascending(revisions))) {
      const texts = content ? textsOf(content.as(summaryContentSchema)) : [];
      if (content && texts.some((text) => holdsPhrase(text, phrase)))
        this.holding.add(content.event.revision);
    }
  }
}

/** A prompt may be rendered from the lines rather than from `text`, and a paraphrase reaches other conversations. */
function textsOf({
  text,
  facts,
  decisions,
  openQuestions,
  constraints,
  memories = [],
}: SummaryContent): string[] {
  const quotes = constraints.map(({ quote }) => quote);
  const paraphrases = memories.flatMap(({ paraphrase }) => paraphrase ?? []);
  return [text, ...facts, ...decisions, ...openQuestions, ...quotes, ...paraphrases];
}
