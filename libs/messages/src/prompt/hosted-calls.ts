import { withParts, type Entry, type Part } from '../content/entry.js';
import type { HostedLink } from '../formats/codec/codec.js';
import { codecs } from '../formats/codecs.js';
import type { Draft } from './draft.js';
import type { SentMessage, Target } from '../render/rendering.js';
import { isReply, needsUserBefore } from './roles.js';

// Claude pauses a long reply while a tool that Anthropic runs is at work, and goes on when that reply is sent back. So a
// hosted call and its result can be in different messages, and a prompt can lack either.

function linkOf(part: Part | undefined, { format }: Target): HostedLink | undefined {
  return part?.kind === 'opaque' ? codecs[format].hostedLinkOf?.(part.source) : undefined;
}

function partsOf(piece: SentMessage | undefined): readonly Part[] {
  return piece && isReply(piece) ? piece.message.entries[0]!.parts : [];
}

export function endsWithHostedResult(piece: SentMessage | undefined, target: Target): boolean {
  return linkOf(partsOf(piece).at(-1), target)?.isResult === true;
}

/** Whether the model stopped in the middle of this reply, and will go on with it. */
export function isPaused(piece: SentMessage, target: Target): boolean {
  const links = partsOf(piece).flatMap((part) => linkOf(part, target) ?? []);
  const answered = new Set(links.flatMap(({ id, isResult }) => (isResult ? id : [])));
  return endsWithHostedResult(piece, target) || links.some(({ id }) => !answered.has(id));
}

/** Whether the provider gives up on an open hosted call at this message. Calls of the app's tools leave it open. */
function endsOpenCalls({ pieces, target }: Draft, index: number): boolean {
  const piece = pieces[index]!;
  const { role, parts } = piece.message.entries[0]!;
  if (role === 'assistant') return !parts.some(({ kind }) => kind === 'call') && !isPaused(piece, target);
  if (role === 'tool') return parts.some(({ kind }) => kind === 'text');
  if (role === 'user') return true;
  const before = pieces.findLast(({ isInPlace }, at) => at < index && !isInPlace);
  return needsUserBefore(piece) && before?.message.role !== 'tool';
}

function without(entry: Entry, isDropped: (part: Part) => boolean): Entry {
  const parts = entry.parts.filter((part) => !isDropped(part));
  if (parts.length === entry.parts.length) return entry;
  // No provider takes reasoning that led to nothing.
  return withParts(entry, parts.slice(0, parts.findLastIndex(({ kind }) => kind !== 'reasoning') + 1));
}

/** Drops each hosted result whose call is gone, and each hosted call that will get no result. */
export function pairHostedCalls(draft: Draft): void {
  const { pieces, target } = draft;
  if (!pieces.some(({ message }) => message.hasOpaqueParts)) return;
  const links = pieces.flatMap((piece) => partsOf(piece).flatMap((part) => linkOf(part, target) ?? []));
  if (links.length === 0) return;
  const calls = new Set(links.flatMap(({ id, isResult }) => (isResult ? [] : id)));
  const results = new Set(links.flatMap(({ id, isResult }) => (isResult ? id : [])));
  const lastEnd = pieces.findLastIndex((_, index) => endsOpenCalls(draft, index));
  for (let index = pieces.length - 1; index >= 0; index--) {
    if (!isReply(pieces[index]!)) continue;
    const entry = pieces[index]!.message.entries[0]!;
    const paired = without(entry, (part) => {
      const link = linkOf(part, target);
      if (!link) return false;
      return link.isResult ? !calls.has(link.id) : index < lastEnd && !results.has(link.id);
    });
    if (paired !== entry) draft.rewrite(index, index + 1, paired, 'part_dropped');
  }
}
