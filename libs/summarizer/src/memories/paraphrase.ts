import { fold, lexicons, numberWords } from '../languages/lexicon.js';

/** Numbers, addresses, words with a capital, and runs of katakana, in which Japanese writes foreign names. */
const detail =
  /[\w.+-]{0,64}(?:@|:\/\/|www\.)\S*\w|\p{N}+(?:[.,:]\p{N}+)*|\p{Lu}[\p{L}\p{M}]*|[\u30a1-\u30fc]{2,}|\p{Ll}+/gu;
/** Words with a capital that name nobody. */
const commonWords = new Set([
  ...lexicons.flatMap(({ stopWords }) => [...stopWords]),
  ...'user usuario usuaria utilisateur utilisatrice nutzer nutzerin benutzer ユーザー'.split(' '),
]);
/** A first word has its capital anyway. It is no name if it is a verb or an adjective that may open a note. */
const openingWord = /^(?:\p{L}{2,}(?:[^s]s|ed|ing|ic|ly)|Now|Currently|Vegan|Vegetarian)$/u;

/** Whether a paraphrase has a name, a number or an address that its source lacks. */
export function bringsNewDetails(paraphrase: string, source: string): boolean {
  const known = new Set((source.match(detail) ?? []).map(fold));
  const isNew = ({ 0: written, index }: RegExpExecArray): boolean => {
    const word = fold(written);
    if (known.has(word)) return false;
    if (numberWords.has(word)) return true;
    if (/^\p{Ll}+$/u.test(written) || commonWords.has(word)) return false;
    return index > 0 || !openingWord.test(written);
  };
  return [...paraphrase.matchAll(detail)].some(isNew);
}
