import { redactionMark } from '#contracts';
import { mainStemOf, wordsOf } from '#recall';

/** A word of the reason, with the punctuation that is attached to it. */
interface Piece {
  readonly start: number;
  readonly end: number;
  /** Common words such as "the" have none. */
  readonly stems: readonly string[];
  readonly letters: string;
  /** The piece itself, if it has no letter or digit and yet could be a secret. */
  readonly symbols: string | undefined;
  isQuoted: boolean;
}

/** Letters to look for in the erased text, whatever spaces and punctuation it has between them. */
interface Stretch {
  readonly letters: string;
  readonly pieces: readonly Piece[];
}

/** Shorter stretches occur inside other words by chance. */
const shortest = { withDigit: 3, letters: 6 };
/** So many words in a row are a quote, even if each of them is common. */
const wordsInPhrase = 3;
/** A streamed reply may split a word between two texts, so this much of the last text is read again. */
const carriedLetters = 200;

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

/**
 * Takes out of a reason whatever it shares with the texts that it is shown. One word can be the whole secret, and
 * nothing tells which, so every shared word goes unless it is as common as "the".
 */
export class ReasonMask {
  private readonly pieces: readonly Piece[];
  private readonly stretches: readonly Stretch[];
  private carried = '';

  constructor(private readonly reason: string) {
    this.pieces = [...piecesOf(reason)];
    this.stretches = stretchesOf(this.pieces.filter(({ letters }) => letters !== ''));
  }

  compareWith(erased: string): void {
    const words = wordsOf(erased.replaceAll(redactionMark, ' '));
    const stems = new Set(Array.from(new Set(words), mainStemOf));
    for (const piece of this.pieces) {
      piece.isQuoted ||=
        piece.symbols === undefined
          ? piece.stems.some((stem) => stems.has(stem))
          : erased.includes(piece.symbols);
    }

    const letters = this.carried + words.join('');
    this.carried = letters.slice(-carriedLetters);
    for (const stretch of this.stretches)
      if (letters.includes(stretch.letters)) for (const piece of stretch.pieces) piece.isQuoted = true;
  }

  /** One mark stands for neighbouring quoted words, and for the common words and punctuation between them. */
  get masked(): string {
    let masked = '';
    let from = 0;
    let isInQuote = false;
    for (const { start, end, stems, isQuoted } of this.pieces) {
      if (isQuoted) {
        if (!isInQuote) masked += this.reason.slice(from, start) + redactionMark;
        from = end;
      }
      isInQuote = isQuoted || (isInQuote && stems.length === 0);
    }
    return masked + this.reason.slice(from);
  }
}

function* piecesOf(reason: string): Generator<Piece> {
  for (const { index, 0: chunk } of reason.matchAll(/\S+/g)) {
    // An address or a password stays in one piece. Other scripts may have a whole sentence between two spaces.
    if (/^\p{ASCII}+$/u.test(chunk)) yield pieceAt(index, chunk.replace(/(?<=.)[.,;:]$/, ''));
    else for (const part of segmenter.segment(chunk)) yield pieceAt(index + part.index, part.segment);
  }
}

function pieceAt(start: number, text: string): Piece {
  const words = wordsOf(text);
  const isSymbols = !/[\p{L}\p{N}]/u.test(text) && /.{3}|\p{Extended_Pictographic}/u.test(text);
  return {
    start,
    end: start + text.length,
    stems: words.flatMap((word) => mainStemOf(word) ?? []),
    letters: words.join(''),
    symbols: isSymbols ? text : undefined,
    isQuoted: false,
  };
}

/** Each word that is long enough, and each phrase. */
function stretchesOf(words: readonly Piece[]): Stretch[] {
  const phrases = words.slice(wordsInPhrase - 1).map((_, index) => words.slice(index, index + wordsInPhrase));
  return [...words.map((word) => [word]), ...phrases]
    .map((pieces) => ({ pieces, letters: pieces.map(({ letters }) => letters).join('') }))
    .filter(({ letters }) => letters.length >= (/\d/.test(letters) ? shortest.withDigit : shortest.letters));
}
