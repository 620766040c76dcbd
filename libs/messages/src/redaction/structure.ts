import { namedCall, type Part } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import { inBothCases, stringOf } from '../content/json.js';
import type { Message } from '../message.js';
import type { KeyPath, MaskRule } from './mask-json.js';

/** The words of a list, and those of Gemini's, whose keys are in camelCase or snake_case. */
function words(list: string, geminiKeys = ''): ReadonlySet<string> {
  const wordsIn = (text: string): string[] => text.match(/\S+/g) ?? [];
  return new Set([...wordsIn(list), ...inBothCases(wordsIn(geminiKeys))]);
}

/** Keys that can hold the id which pairs a call with its result or its approval. */
const idKeys = words('id call_id tool_call_id tool_use_id toolCallId approvalId approval_request_id');

/** A provider pairs the parts of the tools that it runs itself. Each such key, with the types that pair by it. */
const hostedIds = Object.entries({
  id: /(?:tool_use|approval_request|item_reference)$/,
  tool_use_id: /tool_result$/,
  call_id: /_(?:call|output)$/,
  approval_request_id: /^mcp_/,
  toolCallId: /^tool-/,
  approvalId: /^tool-approval-/,
});

/** Keys that take one of a few words. Any other value under such a key is an app's own. */
const choiceKeys = words(
  'role state status phase detail format ttl execution effort clear_at clearAt',
  'language outcome level toolType scheduling',
);
const choices = words(`
  system developer user assistant tool function model
  streaming done input-streaming input-available approval-requested approval-responded output-available
  output-error output-denied in_progress completed incomplete running failed commentary final_answer
  low high auto original wav mp3 5m 1h server client medium xhigh max next_user_message never
  PYTHON OUTCOME_OK OUTCOME_FAILED OUTCOME_DEADLINE_EXCEEDED SILENT WHEN_IDLE INTERRUPT
  MEDIA_RESOLUTION_LOW MEDIA_RESOLUTION_MEDIUM MEDIA_RESOLUTION_HIGH MEDIA_RESOLUTION_ULTRA_HIGH
  GOOGLE_SEARCH_WEB GOOGLE_SEARCH_IMAGE GOOGLE_MAPS URL_CONTEXT FILE_SEARCH`);

const mediaTypeKeys = words('media_type mediaType', 'mimeType');
const signatureKeys = words('', 'thoughtSignature');
/** Providers keep adding types, so one is known by its shape: `tool_use`, `video/mp4`, `code_execution_20250825`. */
const providerWord = /^[a-z]{1,30}\d{0,2}(?:[-_./+][a-z]{1,30}\d{0,2}){0,8}(?:_20\d{6})?$/;
/** An id that OpenAI gave to an item. It is random, so it holds a text only by chance. */
const issuedItemId = /^[a-z]{2,8}_[\da-f]{32,}$/;
/** The keys and types under the `data` of a file, which `ai` 7 wraps in an object. */
const fileDataWords = words('type data url text reference');
const outputPartType = /^(?:text|media|custom|(?:image|file)-(?:data|url|id|file-id))$/;
/** The AI SDK puts an app's own name into a type, and Responses tells calls and results by their endings. */
const namedType = { start: /^(?:tool|data)-/, end: /_(?:call|call_output|search_output)$/ };

/** Keys that the formats define, whose values are more structure or text. */
const formatKeys = words(
  `
  content parts text refusal name toolName tool_calls function function_call custom reasoning_content
  image_url input_audio file url file_data file_id file_url filename fileId image source title context
  thinking signature cache_control citations summary encrypted_content output value reason errorText approval
  action operation providerOptions providerMetadata callProviderMetadata resultProviderMetadata anthropic
  openai redactedData reasoningEncryptedContent cacheControl annotations is_error approved providerExecuted
  extra_content google vertex googleVertex output_config tool toolChanges`,
  `candidates functionCall functionResponse inlineData fileData executableCode codeExecutionResult toolCall
  toolResponse mediaResolution`,
);

/** Keys that the formats define, whose values are numbers or data of any shape. */
const dataKeys = new Set([
  ...words(
    'input arguments rawInput metadata data index itemId kind definition sourceId',
    'args response thought code fileUri displayName finishReason videoMetadata partMetadata',
  ),
  ...Object.values(codecs).flatMap(({ responseFields }) => responseFields),
]);

const definedKeys = new Set([
  ...idKeys,
  ...choiceKeys,
  ...mediaTypeKeys,
  ...signatureKeys,
  ...formatKeys,
  ...dataKeys,
]);

/** Whether the path ends in data that belongs to the app, where even `type` and `id` are content. */
function isInData(path: KeyPath): boolean {
  return path.slice(0, -1).some((key) => !formatKeys.has(key) || (key === 'output' && path[0] === 'parts'));
}

function isInFileData(path: KeyPath): boolean {
  return path[0] === 'content' && path.at(-2) === 'data' && !isInData(path.slice(0, -1));
}

/** The ids by which a part is paired. A call that pairs by name has none: its name is content. */
function pairingIdsOf(part: Part): unknown[] {
  if (part.kind === 'call' || part.kind === 'result')
    return part.dialect === namedCall || part.pairsBy !== undefined ? [] : [part.id];
  if (part.kind === 'approval') return [part.approvalId, part.callId];
  if (part.kind !== 'opaque') return [];
  const type = stringOf(part.source.type) ?? '';
  return hostedIds.filter(([, types]) => types.test(type)).map(([key]) => part.source[key]);
}

/** Masks the name in a type, and keeps what tells the kind of part. */
function maskType(type: string, mask: (text: string) => string): string {
  const start = namedType.start.exec(type)?.[0] ?? '';
  const end = start ? '' : (namedType.end.exec(type)?.[0] ?? '');
  return start + mask(type.slice(start.length, type.length - end.length)) + end;
}

/** Masks the content of this message, and leaves alone what makes it valid and pairs it with others. */
export function maskRuleFor({ format, entries }: Message): MaskRule {
  const { messagesAreItems, partsHaveKinds } = codecs[format];
  const parts = entries.flatMap((entry) => entry.parts);
  const pairingIds = new Set(parts.flatMap(pairingIdsOf));
  const hasOutputParts = parts.some(
    (part) => part.kind === 'result' && part.content.some(({ source }) => source),
  );
  return ({ path, text, isKey }, mask) => {
    const key = path.at(-1) ?? '';
    // The `value` of an AI SDK result holds either the app's JSON or parts, and one path serves for both.
    const isInValue = path.slice(0, -1).includes('value');
    const unless = (isStructure: boolean): string => (isStructure ? text : mask(text));

    if (isInValue && !hasOutputParts) return mask(text);
    if (isInFileData(path) && (isKey || key === 'type')) return unless(fileDataWords.has(text));
    if (isInData(path)) return mask(text);
    if (isKey) return unless(definedKeys.has(key));
    // Gemini refuses a damaged signature, but has a placeholder for a missing one.
    if (signatureKeys.has(key)) return mask(text) === text ? text : null;
    if (choiceKeys.has(key)) return unless(choices.has(text));
    if (mediaTypeKeys.has(key)) return unless(text.includes('/') && providerWord.test(text));
    if (key === 'kind') return unless(partsHaveKinds && text.includes('.') && providerWord.test(text));
    if (key === 'type' && isInValue) return unless(outputPartType.test(text));
    // A whole message has a type only if it is an item.
    if (key === 'type' && (path.length > 1 || messagesAreItems)) {
      const isNamed = path[0] === 'parts' && namedType.start.test(text);
      return !isNamed && providerWord.test(text) ? text : maskType(text, mask);
    }
    if (key === 'index') return unless(/^\d{1,3}$/.test(text));
    if (idKeys.has(key) && pairingIds.has(text)) return text;
    // OpenAI refuses a mark in an item's id, but takes an item that has none.
    const isItemId = key === 'itemId' || (key === 'id' && path.length === 1 && messagesAreItems);
    if (isItemId) return issuedItemId.test(text) || mask(text) === text ? text : null;
    return mask(text);
  };
}
