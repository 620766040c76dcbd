const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });
/** Scripts without spaces have no edge of a word to respect. */
const wordCharacter = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])[\p{L}\p{N}]/u;

/** Text in which letter case, spacing and the shape of quotes no longer differ. */
export function folded(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[‘’]/g, "'")
    .replaceAll(/[“”]/g, '"')
    .replaceAll(/\s+/g, ' ')
    .trim();
}

/** Whether folded text holds every sentence of a fact. A summary quotes the sentences of a message one by one. */
export function holds(text: string, fact: string): boolean {
  if (holdsWhole(text, folded(fact))) return true;
  return Array.from(sentences.segment(fact)).every(({ segment }) =>
    holdsWhole(text, folded(segment).replace(/(?<=.)[.!?。]$/, '')),
  );
}

/** "$500" is not in "$5000" or "$500,000", and "art" is not in "party". */
function holdsWhole(text: string, part: string): boolean {
  const splitsWord = (at: number): boolean =>
    (wordCharacter.test(text[at - 1] ?? '') && wordCharacter.test(text[at] ?? '')) ||
    /^\d[.,]\d$/.test(text.slice(at - 1, at + 2)) ||
    /^\d[.,]\d$/.test(text.slice(at - 2, at + 1));
  if (part === '') return true;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    if (!splitsWord(at) && !splitsWord(at + part.length)) return true;
  }
  return false;
}
