import { normalized, sentencesOf } from '../prompts/holds.js';

/** Shorter words, such as "the" and "did", are in any sentence. */
const tellingWord = /\p{L}{4,}|\p{N}+/gu;
const number = /^(?:\p{N}+|two|three|four|five|six|seven|eight|nine|ten)$/u;
/** A shorter phrase could match by chance, so it takes a word on each side. */
const fewestWords = 3;

/**
 * The words in which a message gives the value that a question asks for. LongMemEval marks only the message, of which a
 * memory quotes a sentence or less. This takes the sentence that shares the most words with the question and its
 * answer, and of that the stretch from the first to the last shared word or number.
 */
export function valuePhrase(message: string, questionAndAnswer: string): string {
  const asked = new Set(normalized(questionAndAnswer).match(tellingWord));
  const sharedIn = (text: string): number =>
    new Set(
      normalized(text)
        .match(tellingWord)
        ?.filter((word) => asked.has(word)),
    ).size;
  const [sentence = message] = sentencesOf(message).toSorted((a, b) => sharedIn(b) - sharedIn(a));
  const words = sentence.trim().split(/\s+/);
  const tells = (word: string): boolean =>
    sharedIn(word) > 0 || word.split(/\W+/).some((part) => number.test(part));
  const [first, last] = [words.findIndex(tells), words.findLastIndex(tells)];
  if (first < 0) return words.join(' ');
  const wordsAround = last - first + 1 < fewestWords ? 1 : 0;
  return words.slice(Math.max(0, first - wordsAround), last + wordsAround + 1).join(' ');
}
