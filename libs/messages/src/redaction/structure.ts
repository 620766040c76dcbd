import { namedCall } from '../content.js';
import type { Message } from '../message.js';
import type { KeyPath, Spare } from './mask-json.js';

function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** Keys whose values make a message what it is, or pair it with another. */
const fixedKeys = words(`
  role type state status phase detail format ttl index execution media_type mediaType is_error approved
  id call_id tool_call_id tool_use_id toolCallId approvalId approval_request_id itemId providerExecuted`);

/** Keys that the formats define, over more structure or over text. */
const formatKeys = words(`
  content parts text refusal name toolName tool_calls function function_call custom reasoning_content
  image_url input_audio file url data file_data file_id file_url filename fileId image source title context
  thinking signature cache_control citations summary encrypted_content output value reason errorText approval
  action operation providerOptions providerMetadata callProviderMetadata resultProviderMetadata anthropic
  openai redactedData reasoningEncryptedContent cacheControl annotations`);

/** Keys that the formats define, over data of any shape. */
const dataKeys = words('input arguments rawInput metadata');

/** Whether the path ends in data that belongs to the app, where even `type` and `id` are content. */
function isInData(path: KeyPath, hasPartsInOutput: boolean): boolean {
  return path.slice(0, -1).some((key, depth) => {
    if (!formatKeys.has(key) || key === 'data') return true;
    if (key === 'output') return path[0] === 'parts';
    return key === 'value' && path[depth - 1] === 'output' && !hasPartsInOutput;
  });
}

/** Says which keys and values of this message are structure, which redaction leaves alone. */
export function structureOf({ format, entries }: Message): Spare {
  const parts = entries.flatMap((entry) => entry.parts);
  const goesByName = parts.some((part) => 'dialect' in part && part.dialect === namedCall);
  // One path serves for an AI SDK result's own parts and for its JSON, so only the parts' words are spared.
  const hasPartsInOutput = parts.some(
    (part) => part.kind === 'result' && part.content.some(({ source }) => source),
  );
  return (path, isKey) => {
    const key = path.at(-1) ?? '';
    if (isInData(path, hasPartsInOutput)) return false;
    if (isKey) return fixedKeys.has(key) || formatKeys.has(key) || dataKeys.has(key);
    if (key === 'name') return goesByName && (path[0] === 'function_call' || entries[0]?.role === 'tool');
    if (key === 'id' && path.length === 1) return format === 'openai-responses';
    return fixedKeys.has(key);
  };
}
