import { anyRedactionMark } from '#contracts';

/** What is compared to tell whether a message is stored already. An SDK may spell it differently the second time. */
export interface Fingerprint {
  readonly role: string;
  /** Equal in two copies of a message: its content, or the ids of its tool calls or results. */
  readonly key: string;
  /** Undefined for a message with tool calls or results, which their ids identify. */
  readonly text: string | undefined;
  /** Whether it is a reply that awaits no tool result. */
  readonly endsTurn: boolean;
  /** Whether a redaction has changed it, so that the SDK's copy no longer equals it. */
  readonly masked?: boolean | undefined;
}

/**
 * How many messages at the start of `sent` repeat the end of `stored`. An SDK sends the messages of a turn again with
 * each step of a tool loop and with each retry. Once a turn has ended, the same words are a new message.
 */
export function countAlreadyStored(stored: readonly Fingerprint[], sent: readonly Fingerprint[]): number {
  if (stored.at(-1)?.endsTurn) return 0;
  // A message that is redacted whole would match any new one, so it matches only if call ids show this to be a repeat.
  const storedIds = new Set(stored.filter(({ text }) => text === undefined).map(({ key }) => key));
  const sharesCallIds = sent.some(({ key }) => storedIds.has(key));
  const matches = (message: Fingerprint, other: Fingerprint | undefined): boolean =>
    couldBeCopy(message, other) && (sharesCallIds || message.key === other?.key || hasWordsLeft(message));

  for (let length = Math.min(stored.length, sent.length); length > 0; length--) {
    const start = stored.length - length;
    if (stored.slice(start).every((message, index) => matches(message, sent[index]))) return length;
  }
  // A retry starts from the user's message, and lacks the steps that the failed attempt got through.
  if (!stored[0] || !matches(stored[0], sent[0])) return 0;
  return stored.reduce((found, message) => found + Number(matches(message, sent[found])), 0);
}

/** Whether `sent` is the stored message, or agrees with all that a redaction has left of it. */
export function couldBeCopy(stored: Fingerprint, sent: Fingerprint | undefined): boolean {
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

function hasWordsLeft({ text, key }: Fingerprint): boolean {
  return (text ?? key).split(anyRedactionMark).some((piece) => /[\p{L}\p{N}]/u.test(piece));
}

/** Whether `original` has the text around each redaction mark. White space is ignored, since masking may add some. */
function fitsMask(masked: string, original: string): boolean {
  const [opening = '', ...pieces] = masked.replaceAll(/\s/g, '').split(anyRedactionMark);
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
