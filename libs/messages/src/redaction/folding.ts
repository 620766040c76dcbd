// Loose matching compares folded text: one spelling for all that differ in case, Unicode form, spaces or dashes.

/** What normalization may join to the character before it: accents, vowel signs and Hangul's trailing letters. */
const joining = String.raw`[\p{Mark}\p{Grapheme_Extend}\u1160-\u11ff]`;
/** Normalizing a run of accents takes quadratic time, so a run is folded in pieces. No language needs more. */
const mostJoined = 30;
/** A character with what is joined to it. Plain ASCII is left out, because it folds faster in bulk. */
const complexCharacter = String.raw`[^]${joining}{1,${mostJoined}}|\P{ASCII}`;
const everyComplexCharacter = new RegExp(complexCharacter, 'gu');
const ignored = /[\p{White_Space}\p{Dash}\p{Default_Ignorable_Code_Point}]/gu;
const ignoredAscii = /[\t-\r -]+/g;
const asciiLengths = Array.from({ length: 128 }, (_, code) => foldAscii(String.fromCharCode(code)).length);

function foldAscii(text: string): string {
  return text.toLowerCase().replace(ignoredAscii, '');
}

/** Passing through upper case makes "ß" equal "ss". The Turkish "İ" would leave its dot behind. */
function foldCharacter(character: string): string {
  const lower = character.normalize('NFKC').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(ignored, '').replace('i\u0307', 'i').normalize('NFKC');
}

/** Folds texts, and remembers the characters that it has met. */
export class Folder {
  readonly #known = new Map<string, string>();

  fold(text: string): string {
    return foldAscii(text.replace(everyComplexCharacter, (character) => this.#folded(character)));
  }

  /** Where stretches of the folded text are in the text itself, as whole characters. Both are in order. */
  unfold(text: string, spans: readonly (readonly [number, number])[]): [number, number][] {
    const complex = text.matchAll(everyComplexCharacter);
    let nextComplex = complex.next().value;
    let [start, end, foldedEnd] = [0, 0, 0];
    const advanceTo = (foldedOffset: number): void => {
      while (foldedEnd <= foldedOffset) {
        start = end;
        if (nextComplex?.index === start) {
          end += nextComplex[0].length;
          foldedEnd += this.#folded(nextComplex[0]).length;
          nextComplex = complex.next().value;
        } else foldedEnd += asciiLengths[text.charCodeAt(end++)]!;
      }
    };

    const unfolded: [number, number][] = [];
    for (const [from, to] of spans) {
      advanceTo(from);
      const first = start;
      advanceTo(to - 1);
      const previous = unfolded.at(-1);
      // One character can fold to several, and so be part of two matches.
      if (previous && first < previous[1]) previous[1] = end;
      else unfolded.push([first, end]);
    }
    return unfolded;
  }

  #folded(character: string): string {
    let folded = this.#known.get(character);
    if (folded === undefined) this.#known.set(character, (folded = foldAscii(foldCharacter(character))));
    return folded;
  }
}
