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

const maxSentenceLength = 300;
const sentences = new Intl.Segmenter(undefined, { granularity: 'sentence' });

/** "needs approval" tells a model nothing without its subject, so a repair asks for the whole sentence. */
export function sentenceAround(text: string, phrase: string): string | undefined {
  const found = findPhrase(text, phrase);
  if (!found) return undefined;
  const segments = sentences.segment(text);
  const [first, last] = [segments.containing(found.start), segments.containing(found.end - 1)];
  const sentence = first && last && text.slice(first.index, last.index + last.segment.length).trim();
  return sentence && sentence.length <= maxSentenceLength ? sentence : text.slice(found.start, found.end);
}
