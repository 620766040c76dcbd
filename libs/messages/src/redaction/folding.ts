// Loose matching compares folded text: one spelling for all that differ in case, Unicode form, spaces or dashes.

/** What normalization may join to the character before it: accents, vowel signs and Hangul's trailing letters. */
const joining = /[\p{Mark}\p{Grapheme_Extend}\u1160-\u11ff]/uy;
const firstJoining = 0x300;
/** Normalizing a run of accents takes quadratic time, so a run is folded in pieces. No language needs more. */
const mostJoined = 30;
const ignored = /[\p{White_Space}\p{Dash}\p{Default_Ignorable_Code_Point}]/gu;

/** Passing through upper case makes "ß" equal "ss". The Turkish "İ" would leave its dot behind. */
function foldCharacter(character: string): string {
  const lower = character.normalize('NFKC').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(ignored, '').replace('i\u0307', 'i').normalize('NFKC');
}

/** Where the character at `start` ends, with all that is joined to it. */
export function characterEnd(text: string, start: number): number {
  let end = start + (text.codePointAt(start)! > 0xffff ? 2 : 1);
  for (let joined = 0; joined < mostJoined && text.charCodeAt(end) >= firstJoining; joined++) {
    joining.lastIndex = end;
    if (!joining.test(text)) break;
    end = joining.lastIndex;
  }
  return end;
}

/** Folds characters, with a cache that lasts for one search. */
export class CharacterFolder {
  /** A character of one code unit is keyed by its code, which avoids slicing it out of the text. */
  readonly #known = new Map<number | string, string>();

  /** The folded form of one character of the text. It is empty for a space or a dash. */
  foldAt(text: string, start: number, end: number): string {
    const key = end === start + 1 ? text.charCodeAt(start) : text.slice(start, end);
    let folded = this.#known.get(key);
    if (folded === undefined) this.#known.set(key, (folded = foldCharacter(text.slice(start, end))));
    return folded;
  }

  fold(text: string): string {
    let folded = '';
    for (let start = 0, end = 0; start < text.length; start = end)
      folded += this.foldAt(text, start, (end = characterEnd(text, start)));
    return folded;
  }
}
