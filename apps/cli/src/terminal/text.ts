import { messageNumber } from '#contracts';

// Control characters, line separators, and the overrides that make text read in another order.
const unsafe = /(?![\n\t])[\p{Cc}\p{Zl}\p{Zp}\u202A-\u202E\u2066-\u2069]/gu;

/** Writes each character that would control a terminal as a \uXXXX escape. JSON keeps its meaning. */
export function escapeControls(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(unsafe, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Also removes line breaks, so that stored text cannot imitate a line of the command's own. */
export function oneLine(text: string): string {
  return escapeControls(text).replaceAll(/[\n\t]+/g, ' ');
}

export function excerpt(text: string, maxLength = 80): string {
  // No code point is longer than two code units.
  const points = Array.from(text.slice(0, 2 * maxLength + 2));
  return oneLine(points.length > maxLength ? `${points.slice(0, maxLength - 1).join('')}…` : text);
}

export function indent(text: string, margin = '  '): string {
  return margin + text.replaceAll('\n', `\n${margin}`);
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString('en')} ${amount === 1 ? one : many}`;
}

export function turnRange({ firstTurn, lastTurn }: { firstTurn?: number; lastTurn?: number }): string {
  if (firstTurn === undefined) return '';
  return firstTurn === lastTurn ? `${firstTurn}` : `${firstTurn}-${lastTurn}`;
}

/** `1-16` for whole turns, and `7 (messages 12-530)` for a span, by the numbers that end its messages' ids. */
export function historyRange(range: {
  firstTurn?: number;
  lastTurn?: number;
  firstMessageId?: string;
  lastMessageId?: string;
}): string {
  const { firstMessageId, lastMessageId } = range;
  if (firstMessageId === undefined || lastMessageId === undefined) return turnRange(range);
  return `${turnRange(range)} (messages ${messageNumber(firstMessageId)}-${messageNumber(lastMessageId)})`;
}

/** A command that can be pasted into a POSIX shell, whatever its words hold. */
export function commandLine(...words: string[]): string {
  const quoted = words.map((word) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`,
  );
  return `turnlog ${quoted.join(' ')}`;
}

/** Undefined where the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
