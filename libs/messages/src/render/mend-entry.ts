import { redactionMark } from '#contracts';
import {
  isBlank,
  textPart,
  withContent,
  withParts,
  type Entry,
  type Part,
  type Text,
} from '../content/entry.js';
import { inspectOpaque } from '../content/opaque.js';
import { defaultTraits, type FormatTraits } from '../formats/codec/codec.js';
import { withObjectArguments } from './adapt.js';
import type { Report, TurnMessage } from './rendering.js';

/** OpenAI allows more in a speaker's name than in a tool's. */
const speakerName = /^[^\s<|\\/>]{1,64}$/;

function safeName(
  name: string,
  { longestToolName, toolNameCharacters }: FormatTraits = defaultTraits,
): string {
  return (
    name.slice(0, longestToolName).replace(new RegExp(`[^${toolNameCharacters}]`, 'g'), '_') || 'unnamed'
  );
}

/** Drops blank texts. A space between two texts still divides their words, so it joins the first. */
function withoutBlanks<T extends Part>(
  parts: readonly T[],
  report: Report,
  keepsSigned = false,
): readonly (T | Text)[] {
  const isFixed = (part: Part): boolean => keepsSigned && part.thoughtSignature !== undefined;
  if (parts.every((part) => !isBlank(part) || isFixed(part))) return parts;
  report('blank_mended');
  const kept: (T | Text)[] = [];
  let gap = '';
  for (const part of parts) {
    if (part.kind === 'text' && isBlank(part) && !isFixed(part)) {
      gap += part.text;
      continue;
    }
    const last = kept.at(-1);
    if (gap !== '' && last?.kind === 'text' && part.kind === 'text') {
      if (isFixed(last)) kept.push(textPart(gap));
      else kept[kept.length - 1] = { ...last, text: last.text + gap, source: undefined, extra: undefined };
    }
    kept.push(part);
    gap = '';
  }
  return kept;
}

/** Redaction can hit a provider's ciphertext by chance, which the provider then cannot read. */
function isDamaged(part: Part): boolean {
  if (part.kind !== 'opaque') return false;
  return inspectOpaque(part.source).ciphertexts.some((text) => text.includes(redactionMark));
}

function mendPart(part: Part, { dropReasoning }: TurnMessage, traits: FormatTraits, report: Report): Part[] {
  switch (part.kind) {
    case 'reasoning':
      if (!dropReasoning) return [part];
      report('reasoning_dropped');
      return [];
    case 'call': {
      const call = withObjectArguments(part);
      if (call !== part) report('arguments_mended');
      const name = safeName(call.name, traits);
      if (name === call.name) return [call];
      report('name_mended');
      return [{ ...call, name }];
    }
    case 'result':
      return [withContent(part, withoutBlanks(part.content, report))];
    default:
      return [part];
  }
}

/** Mends what a provider would refuse in one entry, whatever stands around it. */
export function mendEntry(entry: Entry, stored: TurnMessage, traits: FormatTraits, report: Report): Entry {
  const spoken = withoutBlanks(entry.parts, report, traits.keepsSignedParts && entry.role === 'assistant');
  let parts = spoken.flatMap((part) => mendPart(part, stored, traits, report));

  // A hosted call of a reply that was cut off may lack its result.
  const isCutOff = entry.role === 'assistant' && (stored.finish ?? 'complete') !== 'complete';
  if (parts.some((part) => (isCutOff && part.kind === 'opaque') || isDamaged(part))) {
    report('part_dropped');
    parts = parts.filter((part) => part.kind !== 'opaque');
  }

  if (parts.length === 0 && entry.role === 'user') {
    report('blank_mended');
    parts = [textPart('[empty message]')];
  }

  const mended = withParts(entry, parts);
  if (entry.name === undefined || speakerName.test(entry.name)) return mended;
  report('name_mended');
  return { ...mended, name: safeName(entry.name), verbatim: false };
}
