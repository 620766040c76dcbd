import { namedCall } from '../content.js';
import { responseFields } from '../formats/anthropic.js';
import type { Message } from '../message.js';
import type { KeyPath, Spare } from './mask-json.js';

function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** Keys whose values make a message what it is, or pair it with another. */
const fixedKeys = words(`
  role type id call_id tool_call_id tool_use_id toolCallId approvalId approval_request_id itemId index`);

/** Keys that take one of a few words. Any other value under such a key is an app's own. */
const choiceKeys = words('state status phase detail format ttl execution media_type mediaType');
const choices = words(`
  streaming done input-streaming input-available approval-requested approval-responded output-available
  output-error output-denied in_progress completed incomplete running failed commentary final_answer
  low high auto original wav mp3 5m 1h server client`);
const mediaType = /^(?:image|audio|video|text|application)\/[\w.+-]{1,100}$/;
const outputPartType = /^(?:text|media|custom|(?:image|file)-(?:data|url|id|file-id))$/;

/** Keys that the formats define, over more structure or over text. */
const formatKeys = words(`
  content parts text refusal name toolName tool_calls function function_call custom reasoning_content
  image_url input_audio file url file_data file_id file_url filename fileId image source title context
  thinking signature cache_control citations summary encrypted_content output value reason errorText approval
  action operation providerOptions providerMetadata callProviderMetadata resultProviderMetadata anthropic
  openai redactedData reasoningEncryptedContent cacheControl annotations is_error approved providerExecuted`);

/** Keys that the formats define, over data of any shape. */
const dataKeys = new Set([...words('input arguments rawInput metadata data'), ...responseFields]);

/** Whether the path ends in data that belongs to the app, where even `type` and `id` are content. */
function isInData(path: KeyPath): boolean {
  return path.slice(0, -1).some((key) => !formatKeys.has(key) || (key === 'output' && path[0] === 'parts'));
}

/** Says which keys and values of this message are structure, which redaction leaves alone. */
export function structureOf({ format, role, entries }: Message): Spare {
  const parts = entries.flatMap((entry) => entry.parts);
  const goesByName = parts.some((part) => 'dialect' in part && part.dialect === namedCall);
  const hasOutputParts = parts.some(
    (part) => part.kind === 'result' && part.content.some(({ source }) => source),
  );
  return (path, value) => {
    const key = path.at(-1) ?? '';
    // The `value` of an AI SDK result holds either the app's JSON or parts, and one path serves for both.
    const isInValue = path.slice(0, -1).includes('value');
    if (isInData(path) || (isInValue && !hasOutputParts)) return false;
    if (value === undefined)
      return [fixedKeys, choiceKeys, formatKeys, dataKeys].some((keys) => keys.has(key));
    if (choiceKeys.has(key)) return choices.has(value) || mediaType.test(value);
    if (isInValue) return key === 'type' && outputPartType.test(value);
    if (key === 'name') return goesByName && (path[0] === 'function_call' || role === 'tool');
    if (path.length === 1 && (key === 'id' || key === 'type')) return format === 'openai-responses';
    return fixedKeys.has(key);
  };
}
