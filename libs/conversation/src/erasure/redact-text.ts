import { countTokens, maskJson, maskText, Pattern } from '#messages';
import type { Recorded } from '../events.js';
import { ascending, fromRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { pastReadersOf } from '../summaries/readers.js';
import type { Erasure, MaskedCopy } from './erase.js';

/** An event whose content holds the text. A summary gets no copy: it is rebuilt. */
export type Occurrence = { readonly copy: MaskedCopy } | { readonly summaryId: number };

/**
 * Looks for the text in the content of an event other than a message. The ids of the conversation and its user are
 * left alone: they are how it is found, and how it is deleted.
 */
export function findOccurrence(event: Recorded, content: string, pattern: Pattern): Occurrence | undefined {
  const of = event.revision;
  switch (event.type) {
    case 'ConversationStarted':
    case 'UserAssigned':
    case 'ContentMasked':
      return undefined;
    case 'MetadataChanged': {
      const masked = maskJson(content, pattern);
      return masked === undefined ? undefined : { copy: { of, content: masked } };
    }
    default: {
      const masked = maskValues(content, pattern);
      if (masked === undefined) return undefined;
      if (event.type === 'SummaryPublished') return { summaryId: event.data.summaryId ?? of };
      const tokens =
        event.type === 'PinAdded' ? countTokens((JSON.parse(masked) as { text: string }).text) : undefined;
      return { copy: { of, tokens, content: masked } };
    }
  }
}

export interface TextRedaction {
  readonly pattern: Pattern;
  readonly reason: string;
  readonly occurrences: readonly Occurrence[];
  /** The instructions, tools and documents of recorded prompts that hold the text. */
  readonly receiptRevisions: readonly number[];
}

export function textRedaction(state: ConversationState, redaction: TextRedaction): Erasure {
  const { pattern, occurrences, receiptRevisions } = redaction;
  const copies = occurrences.flatMap((found) => ('copy' in found ? [found.copy] : []));
  const named = state.summaries.getAll(
    occurrences.flatMap((found) => ('summaryId' in found ? [found.summaryId] : [])),
  );
  const masked = copies.flatMap(({ turn, of, messageId = of }) =>
    turn === undefined ? [] : { turn, messageId },
  );
  const summaries = [...pastReadersOf(state, masked), ...named];
  // Whoever types a reason may spell the text another way, so even an exact redaction masks it loosely.
  const reason = [new Pattern(pattern.text, { loose: true }), pattern]
    .filter(({ isEmpty }) => !isEmpty)
    .reduce((text, sought) => maskText(text, sought) ?? text, redaction.reason);
  return { cause: 'redaction', reason, summaries, copies, receiptRevisions };
}

/** The turns that the events of one redaction erased or masked. */
export function redactedTurns(events: readonly Recorded[]): number[] {
  const turns = events.flatMap(({ type, data }) => {
    if (type === 'ContentErased') return fromRuns(data.turns);
    return type === 'ContentMasked' && data.turn ? [data.turn] : [];
  });
  return ascending(new Set(turns));
}

/** Masks only string values, because Turnlog's own content must keep its field names and numbers. */
function maskValues(content: string, pattern: Pattern): string | undefined {
  const masked = JSON.stringify(
    JSON.parse(content, (_name, value: unknown) =>
      typeof value === 'string' ? (maskText(value, pattern) ?? value) : value,
    ),
  );
  return masked === content ? undefined : masked;
}
