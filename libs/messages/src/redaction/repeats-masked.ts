import { redactionMark } from '#contracts';
import type { Message } from '../message.js';
import { aroundMarks } from './fits-mask.js';

// A client can change a message and leave the redacted text in it. That text is unknown, but its length is not.
// `originalChars` is always `spokenChars` of the message before it was masked.

/** How much of the text beside a mark is looked for, and how much it takes to mean anything. */
const [contextChars, leastContextChars] = [8, 6];
/** Clients drop whole documents or thoughts. A text that only lacks a word or two fits by chance. */
const leastDroppedChars = 12;
/** Bounds the work for a message with very many marks. */
const maxMarks = 16;
/** Stands for one redacted character. Texts are compared without white space, so it occurs in none. */
const unknown = ' ';

interface Template {
  /** The text between the marks, without white space. */
  readonly pieces: readonly string[];
  /** The length of the text that each mark stands for. */
  readonly gapChars: number;
}

type Gap = { start: number; hasBothSides: boolean };

function templateOf(masked: Message, originalChars: number): Template | undefined {
  const pieces = aroundMarks(masked.unspacedText);
  const gapChars = (originalChars - pieces.join('').length) / (pieces.length - 1);
  return Number.isInteger(gapChars) && gapChars > 0 ? { pieces, gapChars } : undefined;
}

/** Whether `sent` is a stretch of the original around a mark, as when a client drops the documents before a question. */
export function isStretchOfMasked(masked: Message, originalChars: number, sent: Message): boolean {
  const template = templateOf(masked, originalChars);
  if (!template) return false;
  const gap = unknown.repeat(template.gapChars);
  const original = template.pieces.join(gap);
  const text = sent.unspacedText;
  if (original.length - text.length < leastDroppedChars) return false;
  const starts = [0, original.length - text.length, original.lastIndexOf(text.slice(0, leastContextChars))];
  return starts.some((start) => {
    const stretch = start < 0 ? '' : original.slice(start, start + text.length);
    if (stretch.length < text.length || !stretch.includes(gap)) return false;
    return stretch.split('').every((char, place) => char === unknown || char === text[place]);
  });
}

/** The texts in `sent` that may be the redacted one: they have its length, and stand next to the same words. */
export function textsLikeMasked(masked: Message, originalChars: number, sent: Message): string[] {
  const template = templateOf(masked, originalChars);
  if (!template) return [];
  const { pieces, gapChars } = template;
  const { spokenText: spoken, unspacedText: text } = sent;
  const starts = pieces.slice(1, maxMarks + 1).flatMap((next, index) => {
    const [before, after] = [pieces[index]!.slice(-contextChars), next.slice(0, contextChars)];
    return gapsBeside(text, before, after, gapChars);
  });
  if (starts.length === 0) return [];

  const offsets = Array.from(spoken.matchAll(/\S/g), ({ index }) => index);
  const isWordEdge = (offset: number): boolean =>
    !/^[\p{L}\p{N}]{2}$/u.test(spoken.slice(Math.max(0, offset - 1), offset + 1));
  return starts.flatMap(({ start, hasBothSides }) => {
    const [from, to] = [offsets[start]!, offsets[start + gapChars - 1]! + 1];
    return hasBothSides || (isWordEdge(from) && isWordEdge(to)) ? [spoken.slice(from, to)] : [];
  });
}

/** The places where a gap of that length follows `before`, or is followed by `after`. */
function gapsBeside(text: string, before: string, after: string, length: number): Gap[] {
  const starts = new Set([
    ...placesOf(text, before).map((place) => place + before.length),
    ...placesOf(text, after).map((place) => place - length),
  ]);
  return [...starts].flatMap((start) => {
    if (start < 0 || start + length > text.length) return [];
    const gap = text.slice(start, start + length);
    const margin = redactionMark.length;
    const nearby = text.slice(Math.max(0, start - margin), start + length + margin);
    // The edit may have taken the text out, so that the words beside it fill the gap, or put a mark in its place.
    const isGone =
      (before !== '' && gap.endsWith(before.slice(-length))) ||
      (after !== '' && gap.startsWith(after.slice(0, length))) ||
      aroundMarks(nearby).length > 1;
    const hasBothSides =
      before !== '' && after !== '' && text.endsWith(before, start) && text.startsWith(after, start + length);
    return isGone ? [] : [{ start, hasBothSides }];
  });
}

function placesOf(text: string, context: string): number[] {
  const places: number[] = [];
  let at = context.length < leastContextChars ? -1 : text.indexOf(context);
  for (; at >= 0 && places.length < maxMarks; at = text.indexOf(context, at + 1)) places.push(at);
  return places;
}
