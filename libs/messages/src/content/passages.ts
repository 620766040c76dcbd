import { labelOf } from './attachments.js';
import { separatorOf, type Entry, type Part, type Role } from './entry.js';
import { inspectOpaque } from './opaque.js';

/** Plain text with the role that said it. What came from a tool or a file has the role `tool`. */
export interface Passage {
  readonly role: Role;
  readonly text: string;
}

const inlineData = /data:([\w.+-]{1,40})\/[\w.+-]{1,80};base64,/g;
const afterBase64 = /[^A-Za-z\d+/=]/g;

/** Tools and Markdown put whole files into text as data URLs. */
function withoutDataUrls(text: string): string {
  if (!text.includes(';base64,')) return text;
  let kept = '';
  let from = 0;
  for (const match of text.matchAll(inlineData)) {
    kept += text.slice(from, match.index) + (match[1] === 'image' ? '[image]' : '[file]');
    afterBase64.lastIndex = match.index + match[0].length;
    from = afterBase64.exec(text)?.index ?? text.length;
  }
  return kept + text.slice(from);
}

function passagesIn(parts: readonly Part[], role: Role): Passage[] {
  const passages: Passage[] = [];
  parts.forEach((part, index) => {
    switch (part.kind) {
      case 'text': {
        const before = parts[index - 1]?.kind === 'text' ? passages.pop()!.text + separatorOf(role) : '';
        passages.push({ role, text: before + part.text });
        break;
      }
      case 'attachment':
        passages.push({ role, text: labelOf(part) }, { role: 'tool', text: part.text ?? '' });
        break;
      case 'call':
        passages.push({ role: 'tool', text: `${part.name}(${part.arguments})` });
        break;
      case 'result':
        for (const passage of passagesIn(part.content, 'tool')) passages.push(passage);
        break;
      case 'opaque':
        passages.push({ role: 'tool', text: inspectOpaque(part.source).words.join('\n') });
        break;
      default:
    }
  });
  return passages;
}

export function passagesOf(entries: readonly Entry[]): Passage[] {
  return entries
    .flatMap(({ role, parts }) => passagesIn(parts, role === 'tool' ? 'user' : role))
    .map(({ role, text }) => ({ role, text: withoutDataUrls(text) }))
    .filter(({ text }) => text.trim() !== '');
}
