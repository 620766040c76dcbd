/** What it takes to recognise a message, however an SDK spells it the second time. */
export interface Gist {
  readonly role: string;
  /** Its content, or the ids of its calls or results. */
  readonly key: string;
  /** What it says in words. Absent where it has calls or results, since their ids tell it apart. */
  readonly text: string | undefined;
  /** It is a reply that waits for nothing. */
  readonly endsTurn: boolean;
  /** A redaction has changed it, so a copy from the SDK no longer equals it. */
  readonly masked?: boolean | undefined;
}

/** What a redaction leaves in place of a text. */
const mark = /\[redacted\]|[█-▟]+/;

/**
 * How many of the first `sent` messages are among the last `stored` ones. An SDK sends the messages of a turn
 * again with each step and each retry. Once a turn has ended, the same words are a new message.
 */
export function overlapOf(stored: readonly Gist[], sent: readonly Gist[]): number {
  if (stored.at(-1)?.endsTurn) return 0;
  // A bare mark fits any message and would swallow a new one. Only stored call ids show that this is a repeat.
  const storedIds = new Set(stored.filter(({ text }) => text === undefined).map(({ key }) => key));
  const isLaterStep = sent.some(({ key }) => storedIds.has(key));
  const matches = (gist: Gist, other: Gist | undefined): boolean =>
    couldBeCopy(gist, other) && (isLaterStep || gist.key === other?.key || hasWordsLeft(gist));

  for (let length = Math.min(stored.length, sent.length); length > 0; length--) {
    const start = stored.length - length;
    if (stored.slice(start).every((gist, index) => matches(gist, sent[index]))) return length;
  }
  // A retry starts from the user's message, and lacks the steps that the failed attempt got through.
  if (!stored[0] || !matches(stored[0], sent[0])) return 0;
  return stored.reduce((found, gist) => found + Number(matches(gist, sent[found])), 0);
}

/** Whether `sent` is the stored message, or agrees with all that a redaction has left of it. */
export function couldBeCopy(stored: Gist, sent: Gist | undefined): boolean {
  if (stored.role !== sent?.role) return false;
  if (stored.key === sent.key) return true;
  if (!stored.masked || (stored.text === undefined) !== (sent.text === undefined)) return false;
  return fitsMask(stored.text ?? stored.key, sent.text ?? sent.key);
}

/** The text of a message's content, in the formats where that is a string or a list of parts. */
export function textOfContent(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : '';
  return content.map((part: { text?: unknown }) => textOfContent(part.text)).join('');
}

function hasWordsLeft({ text, key }: Gist): boolean {
  return (text ?? key).split(mark).some((piece) => /[\p{L}\p{N}]/u.test(piece));
}

/** White space does not count, because a part that is replaced by a mark may add some. */
function fitsMask(masked: string, original: string): boolean {
  const [opening = '', ...pieces] = masked.replaceAll(/\s/g, '').split(mark);
  const text = original.replaceAll(/\s/g, '');
  const closing = pieces.pop();
  if (closing === undefined || !text.startsWith(opening)) return text === opening;
  let rest = text.slice(opening.length);
  for (const piece of pieces) {
    if (!rest.includes(piece)) return false;
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
  return rest.endsWith(closing);
}
