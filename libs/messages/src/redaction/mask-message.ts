import type { Format } from '#contracts';
import { attachmentAt } from '../content/attachments.js';
import {
  inBothCases,
  isObject,
  objectOf,
  objectsOf,
  stringOf,
  without,
  type JsonObject,
} from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import { restoreMessage, type Message } from '../message.js';
import { holds, marksFor, maskText, maskTokens } from './mask-json.js';
import { maskQuotes } from './mask-quotes.js';
import { Pattern } from './pattern.js';
import { maskRuleFor } from './structure.js';

/** The keys whose values are lists of parts, or objects that hold such lists. */
const partKeys = [
  'content',
  'parts',
  'output',
  'value',
  ...inBothCases(['candidates', 'automaticFunctionCallingHistory']),
];
const locationKeys = [
  'data',
  'url',
  'image',
  'image_url',
  'file_data',
  'file_url',
  'file_id',
  ...inBothCases(['fileUri']),
];
/** Gemini's parts have no type. Each has one such key, which holds its body. */
const mediaKeys = inBothCases(['inlineData', 'fileData']);
const toolKeys = inBothCases(['functionCall', 'functionResponse', 'toolCall', 'toolResponse']);
const textTypes = new Set<unknown>([
  undefined,
  'text',
  'input_text',
  'output_text',
  'summary_text',
  'reasoning_text',
]);
const signedTypes = new Set<unknown>(['thinking', 'redacted_thinking', 'reasoning', 'compaction']);
const attachmentType =
  /^(?:input_|reasoning-)?(?:image|audio|file|document|media|computer_screenshot)(?:$|[_-])/;

interface Masking {
  readonly pattern: Pattern;
  readonly format: Format;
}

function differs(before: unknown, after: unknown): boolean {
  return JSON.stringify(before) !== JSON.stringify(after);
}

interface Marking {
  readonly mark: string;
  /** Whether each text that had some of it gets the mark, and not only the first. */
  readonly marksEachPart: boolean;
}

/** Masks the text where it runs from one text into the next. */
function maskAcross(
  texts: readonly string[],
  pattern: Pattern,
  separator: string,
  { mark, marksEachPart }: Marking,
): string[] {
  const spans = pattern.spansIn(texts.join(separator));
  let offset = 0;
  let next = 0;
  return texts.map((own) => {
    const start = offset;
    offset += own.length + separator.length;
    let masked = '';
    let from = 0;
    for (let span = spans[next]; span && span.start < offset; span = spans[++next]) {
      if (span.start >= start) masked += own.slice(from, span.start - start) + mark;
      else if (marksEachPart && own !== '' && span.end > start) masked += mark;
      from = span.end - start;
      if (span.end > offset) break;
    }
    return masked + own.slice(from);
  });
}

/** Masks a text that is split over parts, which prompts and summaries join with or without a line break. */
export function maskSplitText(
  parts: readonly JsonObject[],
  pattern: Pattern,
  { marksEachPart = false } = {},
): JsonObject[] {
  const textParts = parts.filter(
    (part) => textTypes.has(part.type ?? undefined) && !part.thought && typeof part.text === 'string',
  );
  const texts = textParts.map((part) => String(part.text));
  const occursIn = (pieces: readonly string[]): boolean =>
    pattern.occursIn(pieces.join('')) || pattern.occursIn(pieces.join('\n'));
  if (!occursIn(texts)) return [...parts];
  const { usual, safe } = marksFor(pattern);
  const masked = [usual, safe]
    .map((mark) => ({ mark, marksEachPart }))
    .map((marking) => maskAcross(maskAcross(texts, pattern, '', marking), pattern, '\n', marking))
    .find((pieces) => !occursIn(pieces));
  const changes = new Map(textParts.map((part, index) => [part, masked?.[index] ?? safe]));
  return parts.map((part) => (changes.has(part) ? { ...part, text: changes.get(part) } : part));
}

function mediaBodyOf(part: JsonObject): JsonObject | undefined {
  return mediaKeys.map((key) => part[key]).find(isObject);
}

/** The fields that say where an attachment's bytes are, in any format. */
function locationsOf(part: JsonObject): string[] {
  const bodies = [
    part,
    part.data,
    part.source,
    part.image_url,
    part.input_audio,
    part.file,
    mediaBodyOf(part),
  ].filter(isObject);
  return bodies
    .filter(({ type }) => type !== 'text')
    .flatMap((body) => locationKeys.map((key) => body[key]))
    .filter((location) => typeof location === 'string');
}

/** The same in `ai` 7, where an object holds the bytes, the address or a provider's reference. */
function wrappedLocationsOf(part: JsonObject): JsonObject[] {
  return [part.data, part.image].filter(isObject).filter(({ type }) => type !== 'text');
}

function mediaTypeOf(part: JsonObject): string | undefined {
  const body = mediaBodyOf(part);
  return stringOf(body?.mimeType ?? body?.mime_type ?? part.mediaType ?? objectOf(part.source).media_type);
}

/** Masking would corrupt an attachment's bytes, type or address, and cannot reach into an encoded text file. */
function attachmentHolds(before: JsonObject, after: JsonObject, pattern: Pattern): boolean {
  if (!attachmentType.test(stringOf(before.type) ?? '') && !mediaBodyOf(before)) return false;
  const locations = locationsOf(before);
  const mediaType = mediaTypeOf(before);
  if (mediaType !== mediaTypeOf(after) || differs(wrappedLocationsOf(before), wrappedLocationsOf(after)))
    return true;
  const decoded = locations.map((location) => attachmentAt(location, { mediaType }).text ?? '');
  return differs(locations, locationsOf(after)) || decoded.some((content) => holds(content, pattern));
}

/** Whether the provider has signed or encrypted the part, and would refuse it once it is changed. */
function isSigned(part: JsonObject): boolean {
  const options = part.providerOptions ?? part.providerMetadata;
  if (part.type === 'reasoning') return options != null;
  return (
    signedTypes.has(part.type) ||
    (part.thought === true && typeof part.text === 'string' && part.type == null)
  );
}

function mendParts(
  before: readonly JsonObject[],
  after: readonly JsonObject[],
  masking: Masking,
): JsonObject[] {
  const { pattern, format } = masking;
  const thoughts = after.filter(isSigned).map((part) => stringOf(part.thinking ?? part.text));
  // Anthropic refuses a gap among thinking blocks, so they go together.
  const dropsSigned =
    pattern.occursIn(thoughts.join('')) ||
    before.some((part, index) => isSigned(part) && differs(part, after[index]));
  const parts = after.flatMap((part, index): JsonObject[] => {
    const original = before[index] ?? part;
    if (isSigned(original)) return dropsSigned ? [] : [part];
    if (!attachmentHolds(original, part, pattern)) return [mendPartsIn(original, part, masking)];
    const { usual, safe } = marksFor(pattern);
    const mark = [usual, safe].find((candidate) => !pattern.occursIn(candidate));
    return [{ type: codecs[format].textPartType, text: mark }];
  });
  return maskSplitText(parts, pattern);
}

/** A model reads data as JSON text, where the text may run over a key and its value. Such data becomes a string. */
function maskData(part: JsonObject, keys: readonly string[], { pattern }: Masking): JsonObject {
  const masked = { ...part };
  for (const key of keys) {
    const json = typeof part[key] === 'object' && part[key] !== null ? JSON.stringify(part[key]) : '';
    if (pattern.occursIn(json)) masked[key] = maskText(json, pattern);
  }
  return masked;
}

/** Gemini takes one part in place of a list of them. */
function mendOnePart(before: JsonObject, after: JsonObject, masking: Masking): unknown {
  return mendParts([before], [after], masking)[0] ?? [];
}

/** Mends the body of one of Gemini's calls or responses. The parts of a response can only be attachments. */
function mendToolBody(before: JsonObject, after: JsonObject, masking: Masking): JsonObject {
  const body = maskData(after, ['args', 'response'], masking);
  if (!Array.isArray(body.parts)) return body;
  const parts = mendParts(objectsOf(before.parts), objectsOf(body.parts), masking);
  return { ...body, parts: parts.filter(mediaBodyOf) };
}

/** Mends the lists of parts in a message, a result or an output, given the same object before it was masked. */
function mendPartsIn(before: JsonObject, after: JsonObject, masking: Masking): JsonObject {
  // The output of a UIMessage's tool part and the value of a JSON output are the app's data, not parts.
  if (typeof before.toolCallId === 'string' && 'state' in before)
    return maskData(after, ['input', 'output'], masking);
  if (before.type === 'json' || before.type === 'error-json') return maskData(after, ['value'], masking);
  if (before.type === 'tool_use' || before.type === 'tool-call') return maskData(after, ['input'], masking);
  const mended = { ...after };
  if (attachmentHolds(objectOf(before.output), objectOf(after.output), masking.pattern)) mended.output = '';
  for (const key of partKeys) {
    const [was, is] = [before[key], mended[key]];
    if (Array.isArray(is) && is.every(isObject)) mended[key] = mendParts(objectsOf(was), is, masking);
    else if (isObject(is))
      mended[key] =
        key === 'parts' ? mendOnePart(objectOf(was), is, masking) : mendPartsIn(objectOf(was), is, masking);
  }
  for (const key of toolKeys) {
    const body = mended[key];
    if (isObject(body)) mended[key] = mendToolBody(objectOf(before[key]), body, masking);
  }
  return mended;
}

/** A Responses reasoning item is a whole message. Without its id and ciphertext it is never sent again. */
function mendReasoningItem(before: JsonObject, after: JsonObject, pattern: Pattern): JsonObject {
  const summary = objectsOf(after.summary).map((part) => stringOf(part.text));
  return differs(before, after) || pattern.occursIn(summary.join(''))
    ? { type: 'reasoning', summary: [] }
    : after;
}

/** Makes a valid message of its masked JSON, or gives undefined where nothing has changed. */
function mendMessage(message: Message, masked: string, pattern: Pattern): Message | undefined {
  const { format, json } = message;
  const before = objectOf(JSON.parse(json));
  const after = objectOf(JSON.parse(masked));
  const isReasoningItem = codecs[format].messagesAreItems && before.type === 'reasoning';
  const lostId = after.id === null && before.id !== null;
  const mended = isReasoningItem
    ? mendReasoningItem(before, after, pattern)
    : mendPartsIn(before, lostId ? without(after, ['id']) : after, { pattern, format });
  // Writing the value out again respells its numbers, which could spell the text.
  const result = differs(after, mended)
    ? maskTokens(JSON.stringify(mended), pattern, maskRuleFor(message))
    : masked;
  return result === json ? undefined : restoreMessage(format, result);
}

/**
 * The message with a text masked wherever it is content, or undefined where it does not occur. The result
 * is valid in its format and has the same role and call ids.
 */
export function maskMessage(message: Message, sought: Pattern | string): Message | undefined {
  const pattern = Pattern.of(sought);
  return mendMessage(message, maskTokens(message.json, pattern, maskRuleFor(message)), pattern);
}

/** The same for what the memory tools have quoted in it of these messages, summaries and pins. */
export function maskMessageQuotes(message: Message, erasedIds: ReadonlySet<string>): Message | undefined {
  const masked = maskQuotes(message.json, (id) => erasedIds.has(id));
  return mendMessage(message, masked, new Pattern(''));
}
