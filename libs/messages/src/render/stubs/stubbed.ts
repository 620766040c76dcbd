import type { Format } from '#contracts';
import { labelOf } from '../../content/attachments.js';
import { textOf, textPart, withContent, withParts } from '../../content/entry.js';
import type { Content, Entry, Part, Role } from '../../content/entry.js';
import { inspectForCounting, inspectOpaque } from '../../content/opaque.js';
import { codecs } from '../../formats/codecs.js';
import { attachmentTokens } from '../../tokens/attachment-tokens.js';
import { countTokens, cutToTokens, o200k } from '../../tokens/encoding.js';
import { TokenTally } from '../../tokens/tally.js';
import type { Stub } from './stub.js';
import { wordingV1 } from './v1.js';
import { wordingV2 } from './v2.js';
import type { Wording } from './wording.js';

const wordings: Record<Stub['version'], Wording> = { 1: wordingV1, 2: wordingV2, 3: wordingV2 };

type Inspect = typeof inspectOpaque;

function isInScope(part: Part, role: Role, { scope }: Stub): boolean {
  switch (part.kind) {
    case 'result':
      return true;
    case 'opaque':
      return role === 'assistant'
        ? part.source.type !== 'compaction'
        : role === 'user' && scope !== 'results';
    case 'attachment':
      return scope !== 'results';
    case 'call':
      return scope === 'all';
    case 'text':
      return scope === 'all' && role === 'assistant';
    default:
      return false;
  }
}

/** The tokens of a part, or any number above `limit` when it has more. A huge text is not counted to its end. */
function sizeOf(part: Part, limit: number, format: Format, inspect: Inspect): number {
  if (part.kind === 'result')
    return part.content.reduce((sum, inner) => sum + sizeOf(inner, limit, format, inspect), 0);
  const text = part.kind === 'call' ? part.arguments : 'text' in part ? part.text : undefined;
  if (text !== undefined)
    return cutToTokens(text, limit).length < text.length ? limit + 1 : countTokens(text);
  const { textTokens, attachments } = new TokenTally(o200k, inspect).addPart(part);
  return textTokens + attachmentTokens(attachments, codecs[format].imageRule);
}

/** The most that any part may keep, when small parts stay whole and the others share the rest equally. */
function fairShare(sizes: readonly number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Infinity;
}

function asText(part: Content, inspect: Inspect): Content {
  if (part.kind === 'text') return part;
  if (part.kind !== 'attachment') return textPart(inspect(part.source).words.join(' '));
  return textPart(part.text === undefined ? labelOf(part) : `${labelOf(part)}\n${part.text}`);
}

/** The entries with their bulky parts cut short, each with a reference to the whole. */
export function stubbed(entries: readonly Entry[], stub: Stub, format: Format): readonly Entry[] {
  const reference = `[Shortened. The whole is in turn ${stub.turn}, message ${stub.messageId}.]`;
  const referenceTokens = countTokens(reference) + 1;
  const maxTokens = Math.max(0, Math.floor(stub.maxTokens));
  const inspect = stub.version < 3 ? inspectOpaque : inspectForCounting;
  const sizes = new Map(
    entries
      .flatMap(({ role, parts }) => parts.filter((part) => isInScope(part, role, stub)))
      .map((part) => [part, sizeOf(part, maxTokens + referenceTokens, format, inspect)]),
  );
  const share = fairShare([...sizes.values()], maxTokens);
  const isBulky = (part: Part): boolean => (sizes.get(part) ?? 0) > share + referenceTokens;
  const wording = wordings[stub.version];
  const room = { tokens: share, isSmallest: maxTokens === 0, reference };
  const shortened = (content: readonly Content[]): string =>
    wording.text(
      textOf(
        content.map((part) => asText(part, inspect)),
        '\n',
      ),
      'tool',
      room,
    );

  return entries.map((entry) => {
    // A call that the provider ran itself and its result need each other, so all are dropped if one is.
    const dropsHosted = entry.parts.some((part) => part.kind === 'opaque' && isBulky(part));
    const parts = entry.parts.flatMap((part): Part[] => {
      if (!isBulky(part)) return dropsHosted && part.kind === 'opaque' ? [] : [part];
      switch (part.kind) {
        case 'result':
          return [withContent(part, [textPart(shortened(part.content))])];
        case 'call':
          return [wording.call(part, room)];
        case 'text':
          return [{ ...textPart(wording.text(part.text, entry.role, room)), itemId: part.itemId }];
        case 'attachment':
        case 'opaque':
          return [textPart(shortened([part]))];
        default:
          return [part];
      }
    });
    return withParts(entry, parts);
  });
}
