/** The pattern of a few thousand words overflows the stack when it is compiled. */
const comparedCharacters = 600;

/**
 * As `explain` matches: letter case, spacing and the kind of quotation mark do not matter. Of a long phrase only
 * the start is compared, and the rest is taken by its length.
 */
export function phrasePattern(phrase: string): RegExp | undefined {
  const characters = Array.from(phrase.trim());
  const start = characters
    .slice(0, comparedCharacters)
    .join('')
    .split(/\s+/)
    .map((word) => word.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll(/['‘’"“”]/g, '[\'‘’"“”]'))
    .join('\\s+');
  const restLength = characters.length - comparedCharacters;
  return start === '' ? undefined : new RegExp(restLength > 0 ? `${start}[^]{0,${restLength}}` : start, 'iu');
}

export function findPhrase(text: string, phrase: string): { start: number; end: number } | undefined {
  const match = phrasePattern(phrase)?.exec(text);
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}
