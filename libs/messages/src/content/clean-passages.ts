import type { Role } from './entry.js';
import type { Passage } from './passages.js';
import { replaceSpans, type Span, type SpanFinder } from './spans.js';
import { withoutEscapes } from './terminal.js';

// Recalled text is replayed from these passages, so their output is frozen with renderer 2 of libs/context.

const reasoningTags = ['think', 'thinking'];

/** What agent harnesses add to a user's message or a tool's result. */
const harnessTags = [
  'system-reminder',
  'environment_context',
  'environment_details',
  'local-command-caveat',
  'local-command-stdout',
  'command-message',
];

/** Where a tag next stands, other than between quotation marks or backticks, which only mention it. */
function indexOfTag(text: string, tag: string, from: number): number {
  let index = text.indexOf(tag, from);
  while (index > 0 && /[`"']/.test(text[index - 1]!) && text[index + tag.length] === text[index - 1])
    index = text.indexOf(tag, index + 1);
  return index;
}

/** The elements of one tag. One that is never closed is not among them: the text may only mention the tag. */
function elementsIn(text: string, tag: string): Span[] {
  const [open, close] = [`<${tag}>`, `</${tag}>`];
  const elements: Span[] = [];
  let from = 0;
  for (let start = indexOfTag(text, open, 0); start >= 0; start = indexOfTag(text, open, from)) {
    const end = indexOfTag(text, close, start);
    if (end < 0) break;
    // Of several openings, one at the start of a line is the element's own. Otherwise it is the last.
    const startsLine = start === from || text[start - 1] === '\n';
    from = end + close.length;
    elements.push({ start: startsLine ? start : text.lastIndexOf(open, end), end: from });
  }
  return elements;
}

/** A chat template may have opened the tag for the model. */
function unopenedIn(reply: string, tag: string): Span[] {
  const close = indexOfTag(reply, `</${tag}>`, 0);
  return close < 0 ? [] : [{ start: 0, end: close + `</${tag}>`.length }];
}

/** A reply that was cut off never closes the tag. */
function unclosedIn(reply: string, tag: string): Span[] {
  const start = reply.includes(`<${tag}>`) ? reply.search(new RegExp(`^[ \\t]{0,8}<${tag}>`, 'm')) : -1;
  return start < 0 ? [] : [{ start, end: reply.length }];
}

const reasoningFinders = reasoningTags.flatMap((tag) =>
  [elementsIn, unopenedIn, unclosedIn].map((find) => (reply: string) => find(reply, tag)),
);
const harnessFinders = harnessTags.map((tag) => (text: string) => elementsIn(text, tag));

/** Each finds what to remove from the text that the one before it has left. */
export function elementFindersFor(role: Role): readonly SpanFinder[] {
  if (role === 'system') return [];
  return role === 'assistant' ? reasoningFinders : harnessFinders;
}

/** A text without reasoning, terminal escapes and a harness's boilerplate. */
export function cleanText(text: string, role: Role): string {
  const plain = withoutEscapes(text);
  if (!plain.includes('<')) return plain;
  const content = elementFindersFor(role).reduce(
    (rest, find) => replaceSpans(rest, find(rest), () => ''),
    plain,
  );
  return content === plain ? plain : content.trim();
}

export function cleanPassagesOf(passages: readonly Passage[]): readonly Passage[] {
  const cleaned = passages.map(({ role, text }) => ({ role, text: cleanText(text, role) }));
  const isSame = cleaned.every(({ text }, index) => text === passages[index]!.text);
  return isSame ? passages : cleaned.filter(({ text }) => text.trim() !== '');
}
