// Summaries, recall and stubs leave things out of a text, which can join two halves of what a redaction looks for.
// A rewrite that they gain must be added here, or redacted text would come back in them.
import { elementFindersFor } from '../content/clean-passages.js';
import { matchesOf, replaceSpans, type Span, type SpanFinder } from '../content/spans.js';
import { escapesIn } from '../content/terminal.js';

/** A stored text, as a prompt may show it. */
export interface ShownForm {
  readonly text: string;
  /** The ranges of the stored text that these ranges came from, with all that was left out inside them. */
  readonly storedSpans: (spans: Span[]) => Span[];
}

interface Rewrite {
  /** Each reads what the one before it has left. */
  readonly finders: readonly SpanFinder[];
  readonly replacement: string;
}

const blank = String.raw`[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]`;

const escapes: Rewrite = { finders: [escapesIn], replacement: '' };

/** After the escapes are gone, a reader makes at most one rewrite of each stage, in this order. */
const stages: readonly (readonly Rewrite[])[] = [
  [
    { finders: elementFindersFor('assistant'), replacement: '' },
    { finders: elementFindersFor('tool'), replacement: '' },
  ],
  // Statements lose Markdown's bold, and a work log's paths the backslash by which a shell keeps a space.
  [{ finders: [matchesOf(/\*\*|\\(?= )/g)], replacement: '' }],
  // A line of a summary has single spaces, and a stub has Unix line ends.
  [
    { finders: [matchesOf(new RegExp(`${blank}{2,}|(?! )${blank}`, 'g'))], replacement: ' ' },
    { finders: [matchesOf(/\r\n?/g)], replacement: '\n' },
  ],
];

/** Where spans lay before each of `cuts` was replaced by `length` characters. Both lists are in order. */
function spansBefore(cuts: readonly Span[], length: number, spans: readonly Span[]): Span[] {
  let [next, shift] = [0, 0];
  const passCuts = (isBehind: (cutStart: number) => boolean): number => {
    for (let cut = cuts[next]; cut && isBehind(cut.start - shift); cut = cuts[++next])
      shift += cut.end - cut.start - length;
    return shift;
  };
  return spans.map(({ start, end }) => ({
    start: start + passCuts((cutStart) => cutStart + length <= start),
    end: end + passCuts((cutStart) => cutStart < end),
  }));
}

/** The same object where there is nothing to rewrite. */
function rewritten(original: ShownForm, { finders, replacement }: Rewrite): ShownForm {
  return finders.reduce((form, find) => {
    const cuts = find(form.text);
    if (cuts.length === 0) return form;
    return {
      text: replaceSpans(form.text, cuts, () => replacement),
      storedSpans: (spans) => form.storedSpans(spansBefore(cuts, replacement.length, spans)),
    };
  }, original);
}

function* laterForms(form: ShownForm, firstStage: number, sought: string): Generator<ShownForm> {
  for (let stage = firstStage; stage < stages.length; stage++) {
    for (const rewrite of stages[stage]!) {
      const next = sought.includes(rewrite.replacement) ? rewritten(form, rewrite) : form;
      if (next === form) continue;
      yield next;
      yield* laterForms(next, stage + 1, sought);
    }
  }
}

/** The stored text, then each other form of it in which `sought` could appear. There are at most 19, and mostly one. */
export function* shownFormsOf(text: string, sought: string): Generator<ShownForm> {
  const stored: ShownForm = { text, storedSpans: (spans) => spans };
  yield stored;
  const plain = rewritten(stored, escapes);
  if (plain !== stored) yield plain;
  yield* laterForms(plain, 0, sought);
}
