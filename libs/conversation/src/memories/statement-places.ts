// A decision names a statement by its range of characters. A redaction in the same text moves that range, and nothing
// records how long each masked part was. What is known is the change in the whole length, and where the marks now stand.
import { redactionMark } from '#contracts';
import type { StatementRef } from '../events.js';

export interface CharRange {
  readonly start: number;
  readonly end: number;
}

/** How many marks of redactions a text has, on each side of a range and inside it. */
export interface Masks {
  readonly before: number;
  readonly within: number;
  readonly after: number;
}

/** Undefined for a text with none. */
export function masksAround(text: string, { start, end }: CharRange): Masks | undefined {
  if (!text.includes(redactionMark)) return undefined;
  const count = (from: number, to?: number): number => text.slice(from, to).split(redactionMark).length - 1;
  return { before: count(0, start), within: count(start, end), after: count(end) };
}

/** Whether a decision's `named` statement is the one that now stands at `standing`, among these masks. */
export function isSameStatement(named: StatementRef, standing: StatementRef, masks?: Masks): boolean {
  if (named.tag !== standing.tag || named.revision !== standing.revision) return false;
  const shift = named.textLength - standing.textLength;
  const { before = 0, within = 0, after = 0 } = masks ?? {};
  const holds = (at: number): boolean => named.start <= at && at < named.end;
  // With no mask before it a place has not moved, and with none after it, it is as far from the end as it was.
  const startShift = shift === 0 || before === 0 ? 0 : within + after === 0 ? shift : undefined;
  const endShift = shift === 0 || after === 0 ? shift : before + within === 0 ? 0 : undefined;
  if (startShift !== undefined && endShift !== undefined)
    return standing.start + startShift < named.end && named.start < standing.end + endShift;
  if (startShift !== undefined) return holds(standing.start + startShift);
  if (endShift !== undefined) return holds(standing.end + endShift - 1);
  if (within === 0) return standing.end - standing.start === named.end - named.start;
  // One redaction masks texts of one length.
  return holds(
    (standing.start + standing.end) / 2 + (shift * (before + within / 2)) / (before + within + after),
  );
}

/** Where a range of an earlier version of the text is now. Undefined where it starts or ends between two masks, or in one. */
export function rangeAfterMasking(
  text: string,
  earlier: CharRange & { textLength: number },
): CharRange | undefined {
  const shift = earlier.textLength - text.length;
  if (shift === 0) return { start: earlier.start, end: earlier.end };
  const firstMask = text.indexOf(redactionMark);
  const afterMasks = text.lastIndexOf(redactionMark) + redactionMark.length;
  const [start, end] = [earlier.start, earlier.end].map((at) =>
    at <= firstMask ? at : at - shift >= afterMasks ? at - shift : undefined,
  );
  return firstMask < 0 || start === undefined || end === undefined ? undefined : { start, end };
}
