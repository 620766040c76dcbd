import { invalidField } from '#contracts';
import type { Message, Role } from '#messages';
import type { QuoteSource } from '../events.js';
import { describeRange } from '../ids.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import type { Turn } from '../state/transcript.js';
import { rangesCoveredBy, turnsInRange } from '../summaries/coverage.js';
import { missingTurnsOf } from '../summaries/sources.js';

/** The lowest wins: a rule belongs to whoever set it, not to a reply or a result that repeats it. */
const rankOfRole: Record<Role, number> = { user: 0, system: 0, assistant: 1, tool: 2 };

function rankOf(source: QuoteSource | undefined): number {
  return source ? rankOfRole[source.role] : Infinity;
}

/** Finds where each quote of a repair was said. The caller feeds it the messages of `turns()`, oldest first. */
export class QuoteSearch {
  private readonly found: (QuoteSource | undefined)[];

  constructor(
    private readonly state: ConversationState,
    private readonly summary: Summary,
    private readonly quotes: readonly string[],
  ) {
    this.found = quotes.map(() => undefined);
  }

  /** No later message could be a better source for any quote. */
  get isDone(): boolean {
    return this.found.every((source) => rankOf(source) === 0);
  }

  turns(): Turn[] {
    const { state, summary } = this;
    if (this.isDone) return [];
    return rangesCoveredBy(state, summary).flatMap((range) => turnsInRange(state, range));
  }

  read(turn: number, revision: number, message: Message): void {
    for (const { role, text } of message.passages) {
      this.quotes.forEach((quote, index) => {
        if (rankOfRole[role] < rankOf(this.found[index]) && text.includes(quote))
          this.found[index] = { turn, source: revision, role };
      });
    }
  }

  /** In the order of the quotes. Throws for one that was never said. */
  sources(): QuoteSource[] {
    const { state, summary } = this;
    return this.found.map((source, index) => {
      if (source) return source;
      const erased = missingTurnsOf(state, summary).length > 0 ? ', some of which are erased' : '';
      const range = `${describeRange(state, summary)}${erased}`;
      const detail = `is not in ${range}. Quote a source turn exactly; explain finds the wording.`;
      throw invalidField(`mustInclude[${index}]`, detail);
    });
  }
}
