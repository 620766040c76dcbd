import type { Message } from '../message.js';
import { aroundMarks, spokenText } from './fits-mask.js';

/** How much of the text beside a mark is looked for, and how much it takes to mean anything. */
const [contextChars, leastContextChars] = [24, 6];
/** Bounds the work for a message with very many marks. */
const maxMarks = 16;

/** A text without its white space, and the places where white space stood. */
interface Squeezed {
  readonly text: string;
  readonly breaks: ReadonlySet<number>;
}

/**
 * Whether an edited form of a masked message seems to still hold the redacted text: a text of that length stands
 * next to the words that a mark stands next to. `originalChars` is `spokenChars` of the message before masking.
 */
export function seemsToRepeatMasked(masked: Message, originalChars: number, sent: Message): boolean {
  const pieces = aroundMarks(spokenText(masked).replaceAll(/\s/g, ''));
  const hiddenChars = (originalChars - pieces.join('').length) / (pieces.length - 1);
  if (!Number.isInteger(hiddenChars) || hiddenChars <= 0) return false;
  const squeezed = squeeze(spokenText(sent));
  return pieces.slice(1, maxMarks + 1).some((next, index) => {
    const [before, after] = [pieces[index]!.slice(-contextChars), next.slice(0, contextChars)];
    return gapsBetween(squeezed, before, after, hiddenChars).some((start) => {
      const rest = squeezed.text.slice(start, start + hiddenChars + contextChars);
      const gap = rest.slice(0, hiddenChars);
      // The edit may have taken the text out, or put a mark in its place.
      return !before.endsWith(gap) && !after.startsWith(gap) && aroundMarks(rest)[0] !== '';
    });
  });
}

/** Where a gap of that length begins, with the context on both sides, or on one and a word's end on the other. */
function gapsBetween(squeezed: Squeezed, before: string, after: string, length: number): number[] {
  const { text } = squeezed;
  const afterBefore = placesOf(text, before)
    .map((place) => place + before.length)
    .filter((start) => start + length <= text.length)
    .filter(
      (start) => isWordEdge(squeezed, start + length) || (after && text.startsWith(after, start + length)),
    );
  const beforeAfter = placesOf(text, after)
    .map((place) => place - length)
    .filter(
      (start) => start >= 0 && (isWordEdge(squeezed, start) || (before && text.endsWith(before, start))),
    );
  return [...afterBefore, ...beforeAfter];
}

function placesOf(text: string, context: string): number[] {
  const places: number[] = [];
  if (context.length < leastContextChars) return places;
  for (let at = text.indexOf(context); at >= 0; at = text.indexOf(context, at + 1)) places.push(at);
  return places;
}

function isWordEdge({ text, breaks }: Squeezed, place: number): boolean {
  return breaks.has(place) || !/^[\p{L}\p{N}]{2}$/u.test(text.slice(Math.max(0, place - 1), place + 1));
}

function squeeze(spoken: string): Squeezed {
  const words = spoken.split(/\s+/);
  let end = 0;
  return { text: words.join(''), breaks: new Set(words.map(({ length }) => (end += length))) };
}
