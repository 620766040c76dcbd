import type { Format } from '#contracts';
import { labelOf } from '../content/attachments.js';
import { textPart, withContent, withParts } from '../content/entry.js';
import type { Attachment, Call, Content, Entry, Part, Role, Vendor } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import { isObject, parseJson } from '../content/json.js';
import type { Report } from './rendering.js';
import { withSignatures } from './thought-signatures.js';

export interface Conversion {
  readonly from: Format;
  readonly to: Format;
  /** Whose model will read it, if that is known. */
  readonly vendor?: Vendor;
  /** Whether Gemini's thought signatures go into the other format. */
  readonly movesSignatures: boolean;
}

function withoutSource<T extends Part>(part: T): T {
  return { ...part, source: undefined, extra: undefined };
}

function adaptAttachment(part: Attachment, role: Role, { from, to }: Conversion, report: Report): Content {
  const takesAttachments = role === 'user' || role === 'tool';
  if (from === to && (takesAttachments || (role === 'assistant' && codecs[to].keepsInReply?.(part))))
    return part;
  if (part.text !== undefined) return textPart(`${labelOf(part)}\n${part.text}`);
  if (takesAttachments && codecs[to].writeAttachment(part)) return withoutSource(part);
  report('attachment_replaced');
  return textPart(labelOf(part));
}

function adaptContent(part: Content, role: Role, conversion: Conversion, report: Report): Content[] {
  if (part.kind === 'attachment') return [adaptAttachment(part, role, conversion, report)];
  if (conversion.from === conversion.to) return [part];
  if (part.kind === 'text') return [withoutSource(part)];
  report(part.kind === 'compaction' ? 'compaction_dropped' : 'part_dropped');
  return [];
}

function adaptPart(part: Part, role: Role, conversion: Conversion, report: Report): Part[] {
  const isNative = conversion.from === conversion.to;
  switch (part.kind) {
    case 'reasoning': {
      const own = isNative ? part : withoutSource(part);
      if (codecs[conversion.to].carriesReasoning(own, conversion.vendor)) return [own];
      report('reasoning_dropped');
      return [];
    }
    case 'call':
      return [isNative ? part : withoutSource(part)];
    case 'result': {
      const content = part.content.flatMap((inner) => adaptContent(inner, 'tool', conversion, report));
      return [
        isNative ? withContent(part, content) : { ...withoutSource(part), content, dialect: undefined },
      ];
    }
    case 'approval':
      return isNative ? [part] : [];
    default:
      return adaptContent(part, role, conversion, report);
  }
}

/** The entry with only what the target format can express, and with no source of another format. */
export function adapt(entry: Entry, conversion: Conversion, report: Report): Entry {
  const { from, to, movesSignatures } = conversion;
  const signed = from === to ? entry : withSignatures(entry, from, movesSignatures ? to : undefined);
  const parts = signed.parts.flatMap((part) => adaptPart(part, entry.role, conversion, report));
  return from === to ? withParts(entry, parts) : { role: entry.role, parts };
}

/** A call whose arguments are a JSON object. What the model wrote instead is kept inside one. */
export function withObjectArguments(call: Call): Call {
  const value = parseJson(call.arguments);
  if (isObject(value)) return call;
  const wrapped = call.arguments.trim() === '' ? {} : { arguments: value ?? call.arguments };
  return { ...call, arguments: JSON.stringify(wrapped) };
}

/** A call of any dialect as an ordinary function call. */
export function asFunctionCall(call: Call): Call {
  return call.dialect === undefined
    ? call
    : { ...withoutSource(call), dialect: undefined, itemId: undefined };
}

function isAnswer({ kind }: Part, format: Format): boolean {
  if (kind === 'opaque') return !codecs[format].resultsPairByPosition;
  return kind === 'result' || kind === 'approval';
}

/**
 * Divides an entry of results from what must follow it as a user message: what the user said beside the
 * results, and their attachments where the format's results are text alone.
 */
export function splitAnswers(
  entry: Entry,
  format: Format,
  report: Report,
  mediaInResults?: boolean,
): { answers: Entry; said: Part[] } {
  const said: Part[] = [];
  const answers = entry.parts.flatMap((part): Part[] => {
    if (!isAnswer(part, format)) {
      said.push(part);
      return [];
    }
    if (codecs[format].resultsHoldAttachments || part.kind !== 'result') return [part];
    const content = part.content.map((inner) => {
      if (inner.kind !== 'attachment' || codecs[format].keepsInResult?.(inner, mediaInResults)) return inner;
      report('attachment_moved');
      said.push(textPart('[From the tool result above:]'), inner);
      return textPart(labelOf(inner));
    });
    return [withContent(part, content)];
  });
  return { answers: withParts(entry, answers), said };
}
