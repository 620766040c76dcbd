export type Span = { readonly start: number; readonly end: number };

/** Finds parts of a text, in order and without overlaps. */
export type SpanFinder = (text: string) => Span[];

export function matchesOf(pattern: RegExp): SpanFinder {
  return (text) =>
    Array.from(text.matchAll(pattern), ({ index, 0: match }) => ({
      start: index,
      end: index + match.length,
    }));
}

/** The value with each span replaced. The spans are in order, and do not overlap. */
export function replaceSpans<T extends Span>(
  value: string,
  spans: readonly T[],
  textFor: (span: T) => string,
): string {
  const keptFrom = [0, ...spans.map(({ end }) => end)];
  const edited = spans.map((span, index) => value.slice(keptFrom[index], span.start) + textFor(span));
  return edited.join('') + value.slice(keptFrom.at(-1));
}
