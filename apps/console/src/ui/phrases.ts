/** As `explain` matches: letter case, spacing and the kind of quotation mark do not matter. */
export function phrasePattern(phrase: string): RegExp | undefined {
  const source = phrase
    .trim()
    .split(/\s+/)
    .map((word) => word.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll(/['‘’"“”]/g, '[\'‘’"“”]'))
    .join('\\s+');
  return source === '' ? undefined : new RegExp(source, 'iu');
}

export function findPhrase(text: string, phrase: string): { start: number; end: number } | undefined {
  const match = phrasePattern(phrase)?.exec(text);
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}
