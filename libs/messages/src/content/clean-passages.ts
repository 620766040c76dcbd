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

/** The text without the elements of one tag. One that is never closed stays: the text may only mention the tag. */
function withoutElements(text: string, tag: string): string {
  const [open, close] = [`<${tag}>`, `</${tag}>`];
  let kept = '';
  let from = 0;
  for (let start = text.indexOf(open); start >= 0; start = text.indexOf(open, from)) {
    const end = text.indexOf(close, start);
    if (end < 0) break;
    kept += text.slice(from, start);
    from = end + close.length;
  }
  return kept + text.slice(from);
}

function withoutReasoning(reply: string, tag: string): string {
  const rest = withoutElements(reply, tag);
  // A reply that was cut off never closes the tag, and a chat template may have opened it for the model.
  if (rest.trimStart().startsWith(`<${tag}>`)) return '';
  const close = new RegExp(`(?<!\`)</${tag}>`).exec(rest);
  return close ? rest.slice(close.index + close[0].length) : rest;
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
