const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });
/** Leaves out the scripts that are written without spaces, where a match may start or end anywhere. */
const wordCharacter = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])[\p{L}\p{N}]/u;

/** Text in which letter case, spacing and the shape of quotes no longer differ. */
export function normalized(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[‘’]/g, "'")
    .replaceAll(/[“”]/g, '"')
    .replaceAll(/\s+/g, ' ')
    .trim();
}

/** Whether normalized text holds every sentence of a fact. A summary quotes the sentences of a message one by one. */
export function holds(text: string, fact: string): boolean {
  if (holdsWhole(text, fact)) return true;
  return sentencesOf(fact).every((sentence) =>
    includesWords(text, normalized(sentence).replace(/(?<=.)[.!?。]$/, '')),
  );
}

export function sentencesOf(text: string): string[] {
  return Array.from(sentences.segment(text), ({ segment }) => segment);
}

/** Whether normalized text holds all of a passage, in one piece. */
export function holdsWhole(text: string, passage: string): boolean {
  return includesWords(text, normalized(passage));
}

/** "$500" is not in "$5000" or "$500,000", and "art" is not in "party". */
function includesWords(text: string, part: string): boolean {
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
