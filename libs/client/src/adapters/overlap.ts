/** What it takes to recognise a message, however an SDK spells it the second time. */
export interface Gist {
  readonly role: string;
  /** Its text, or the ids of its calls or results. Absent where it was redacted: then any message of its role matches. */
  readonly key?: string | undefined;
  /** It is a reply that waits for nothing. */
  readonly endsTurn: boolean;
}

/**
 * How many of the first `sent` messages are among the last `stored` ones. An SDK sends the messages of a turn
 * again with each step and each retry. Once a turn has ended, the same words are a new message.
 */
export function overlapOf(stored: readonly Gist[], sent: readonly Gist[]): number {
  if (stored.at(-1)?.endsTurn) return 0;
  for (let length = Math.min(stored.length, sent.length); length > 0; length--) {
    const start = stored.length - length;
    if (stored.slice(start).every((gist, index) => matches(gist, sent[index]))) return length;
  }
  // A retry starts from the user's message, and lacks the steps that the failed attempt got through.
  if (!stored[0] || !matches(stored[0], sent[0])) return 0;
  return stored.reduce((found, gist) => found + Number(matches(gist, sent[found])), 0);
}

export function matches(stored: Gist, sent: Gist | undefined): boolean {
  return stored.role === sent?.role && (stored.key === undefined || stored.key === sent.key);
}
