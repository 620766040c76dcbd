import { marksIn, type Message, sameMessage, uiIdOf } from '#messages';

/** A UI message as a redaction has left it. It may since have been edited or retracted. */
export interface MaskedUiMessage {
  readonly revision: number;
  readonly ui: Message;
  /** False for a message of the transcript that was appended in that shape. */
  readonly isUiCopy: boolean;
}

/**
 * Recognises the messages of a tab that missed a redaction by their ids. Comparing words cannot do that where the
 * text was in metadata or a data part, or where the transcript has a reply as several steps.
 */
export class MaskedUiMessages {
  private readonly newestById = new Map<string, MaskedUiMessage>();

  constructor(masked: readonly MaskedUiMessage[]) {
    for (const one of masked.toSorted((a, b) => a.revision - b.revision)) {
      const id = uiIdOf(one.ui);
      if (id) this.newestById.set(id, one);
    }
  }

  /** The masked message to record in place of `sent`, if that may still have the redacted text. */
  inPlaceOf(sent: Message): Message | undefined {
    const masked = this.newestById.get(uiIdOf(sent) ?? '');
    // Signed reasoning is dropped whole, and leaves no mark.
    if (!masked || marksIn(sent) >= Math.max(1, marksIn(masked.ui))) return undefined;
    // A question keeps its id when the user edits it, so the id alone proves nothing there.
    const isCopiedReply = masked.isUiCopy && sent.role === 'assistant';
    return isCopiedReply || sameMessage(masked.ui, sent) ? masked.ui : undefined;
  }
}
