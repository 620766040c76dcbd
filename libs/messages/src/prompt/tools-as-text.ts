import { labelOf } from '../content/attachments.js';
import { textPart, type Content, type Entry, type Part } from '../content/entry.js';
import type { Draft } from './draft.js';
import { joined } from './alternate.js';

function wordsOf(content: Content): Part[] {
  if (content.kind === 'attachment') return [textPart(labelOf(content))];
  return content.kind === 'text' ? [content] : [];
}

function asText(part: Part): readonly Part[] {
  if (part.kind === 'call') return [textPart(`[Called ${part.name} with ${part.arguments}]`)];
  if (part.kind === 'result') return [textPart('[Tool result]'), ...part.content.flatMap(wordsOf)];
  return part.kind === 'text' || part.kind === 'attachment' ? [part] : [];
}

/** For a chat template that knows no tools. A loop that is under way stays, since its server evidently runs tools. */
export function writeToolsAsText(draft: Draft): void {
  const { pieces } = draft;
  for (let index = pieces.findLastIndex(({ message }) => message.role === 'user') - 1; index >= 0; index--) {
    const { role, parts } = pieces[index]!.message.entries[0]!;
    if (role !== 'tool' && !parts.some(({ kind }) => kind === 'call')) continue;
    const asWords = (): Entry =>
      joined([{ role: role === 'tool' ? 'user' : role, parts: parts.flatMap(asText) }]);
    draft.rewriteFrom(index, index + 1, asWords, 'tools_as_text');
  }
}
