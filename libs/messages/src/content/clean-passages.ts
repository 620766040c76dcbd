import type { Role } from './entry.js';
import type { Passage } from './passages.js';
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

/** The text without the elements of one tag. One that is never closed stays: the text may only mention the tag. */
function withoutElements(text: string, tag: string): string {
  const [open, close] = [`<${tag}>`, `</${tag}>`];
  let kept = '';
  let from = 0;
  for (let start = indexOfTag(text, open, 0); start >= 0; start = indexOfTag(text, open, from)) {
    const end = indexOfTag(text, close, start);
    if (end < 0) break;
    // Of several openings, one at the start of a line is the element's own. Otherwise it is the last.
    const startsLine = start === from || text[start - 1] === '\n';
    kept += text.slice(from, startsLine ? start : text.lastIndexOf(open, end));
    from = end + close.length;
  }
  return kept + text.slice(from);
}

function withoutReasoning(reply: string, tag: string): string {
  const rest = withoutElements(reply, tag);
  // A chat template may have opened the tag for the model, and a reply that was cut off never closes it.
  const close = indexOfTag(rest, `</${tag}>`, 0);
  const answer = close < 0 ? rest : rest.slice(close + `</${tag}>`.length);
  const open = answer.search(new RegExp(`^[ \\t]{0,8}<${tag}>`, 'm'));
  return open < 0 ? answer : answer.slice(0, open);
}

/** A text without reasoning, terminal escapes and a harness's boilerplate. */
export function cleanText(text: string, role: Role): string {
  const plain = withoutEscapes(text);
  if (!plain.includes('<') || role === 'system') return plain;
  const content =
    role === 'assistant'
      ? reasoningTags.reduce(withoutReasoning, plain)
      : harnessTags.reduce(withoutElements, plain);
  return content === plain ? plain : content.trim();
}

export function cleanPassagesOf(passages: readonly Passage[]): readonly Passage[] {
  const cleaned = passages.map(({ role, text }) => ({ role, text: cleanText(text, role) }));
  const isSame = cleaned.every(({ text }, index) => text === passages[index]!.text);
  return isSame ? passages : cleaned.filter(({ text }) => text.trim() !== '');
}
