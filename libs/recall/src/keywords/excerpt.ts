import type { Message } from '#messages';
import { giveWay } from '#pacing';
import { piecesOf, searchTextOf } from '../text.js';
import { type Term, termsIn } from './terms.js';

const maxHitChars = 2_000;
const pieceChars = 400;
const piecesPerStep = 40;

/** The message's text or, where that is long, the stretch of it with the most of the query's words. */
export async function excerptOf(message: Message, words: ReadonlyMap<Term, number>): Promise<string> {
  const text = searchTextOf(message);
  if (text.length <= maxHitChars) return text;

  const starts = [0];
  let best = { index: 0, found: 0 };
  let before: Term[] = [];
  for (const piece of piecesOf(text, pieceChars)) {
    const index = starts.push(starts.at(-1)! + piece.length) - 2;
    const here = [...termsIn(piece)].filter((term) => words.has(term));
    const found = new Set([...before, ...here]).size;
    if (found > best.found) best = { index, found };
    before = here;
    if (best.found === words.size && index >= best.index + 2) break;
    if (index % piecesPerStep === piecesPerStep - 1) await giveWay();
  }
  const [start, end] = [starts[Math.max(0, best.index - 1)]!, starts[best.index + 3] ?? text.length];
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}
