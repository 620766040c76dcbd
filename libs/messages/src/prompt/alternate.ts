import { textPart, type Entry, type Part, type Role } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import type { Draft } from './draft.js';
import type { SentMessage } from '../render/rendering.js';
import { signedParts } from '../render/thought-signatures.js';
import { noReply } from './roles.js';

/** One entry for several. Texts that meet become one, since many chat templates take only a string. */
export function joined(entries: readonly Entry[]): Entry {
  const parts: Part[] = [];
  const add = (part: Part): void => {
    const last = parts.at(-1);
    if (part.kind !== 'text' || part.thoughtSignature) parts.push(part);
    else if (last?.kind === 'text' && !last.thoughtSignature)
      parts[parts.length - 1] = textPart(`${last.text}\n\n${part.text}`);
    else parts.push(textPart(part.text));
  };
  const { role, name, source } = entries.at(-1)!;
  const hasOneSpeaker = entries.every((entry) => entry.name === name);
  for (const entry of entries) {
    if (!hasOneSpeaker && entry.name !== undefined) add(textPart(`${entry.name}:`));
    entry.parts.forEach(add);
  }
  return { role, name: hasOneSpeaker ? name : undefined, source, parts };
}

function merged(pieces: readonly SentMessage[]): Entry {
  const entries = pieces.map(({ message }) => {
    const entry = message.entries[0]!;
    return { ...entry, parts: signedParts(entry, message.format) };
  });
  return joined(entries);
}

function merge(draft: Draft, start: number, end: number): void {
  if (end - start > 1) draft.rewriteFrom(start, end, merged, 'messages_merged');
}

/** For a chat template that takes one system message. */
export function mergeInstructions(draft: Draft): void {
  merge(draft, 0, draft.instructionCount);
  draft.instructionCount = Math.min(1, draft.instructionCount);
}

/** For Gemini, which refuses a reply with calls after another reply. */
export function mergeBeforeCalls(draft: Draft): void {
  const { pieces, target } = draft;
  if (codecs[target.format].messagesAreItems) return;
  for (let end = pieces.length; end > 0; end--) {
    if (pieces[end - 1]!.message.calls.length === 0) continue;
    let start = end - 1;
    while (pieces[start - 1]?.message.role === 'assistant') start--;
    merge(draft, start, end);
    end = start + 1;
  }
}

/** For a chat template that refuses two messages of one side in a row, or a user's message after tool results. */
export function alternateRoles(draft: Draft): void {
  const { pieces, instructionCount, target } = draft;
  const roleAt = (index: number): Role | undefined => pieces[index]?.message.role;
  const merges = (role: Role | undefined): boolean =>
    role === 'user' || (role === 'assistant' && !codecs[target.format].messagesAreItems);
  for (let end = pieces.length; end > instructionCount;) {
    const role = roleAt(end - 1);
    let start = end - 1;
    while (merges(role) && roleAt(start - 1) === role) start--;
    merge(draft, start, end);
    if (role === 'user' && roleAt(start - 1) === 'tool')
      draft.addWords(start, 'assistant', noReply, 'filler_added');
    end = start;
  }
}
