import type {
  BetaMCPToolUseBlockParam,
  BetaRedactedThinkingBlockParam,
  BetaServerToolUseBlockParam,
  BetaSystemMessageParam,
  BetaTextBlockParam,
  BetaTextCitationParam,
  BetaThinkingBlockParam,
  BetaToolUseBlockParam,
  BetaUserMessageParam,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { JsonObject } from '../../content/json.js';
import { fieldsOf, mapList, onlyFields } from '../codec/request-fields.js';

// Anthropic refuses any field that it does not know in a request, and its responses and SDKs keep gaining some.

const messageFields = fieldsOf<BetaUserMessageParam>({ role: true, content: true });
const systemFields = fieldsOf<BetaSystemMessageParam>({
  role: true,
  content: true,
  clear_at: true,
  output_config: true,
});
const call = { type: true, id: true, name: true, input: true, cache_control: true } as const;
/** A block of another type goes back whole. */
const blockFields = new Map<unknown, ReadonlySet<string>>([
  ['text', fieldsOf<BetaTextBlockParam>({ type: true, text: true, citations: true, cache_control: true })],
  ['thinking', fieldsOf<BetaThinkingBlockParam>({ type: true, thinking: true, signature: true })],
  ['redacted_thinking', fieldsOf<BetaRedactedThinkingBlockParam>({ type: true, data: true })],
  ['tool_use', fieldsOf<BetaToolUseBlockParam>({ ...call, caller: true, toolset_name: true })],
  ['server_tool_use', fieldsOf<BetaServerToolUseBlockParam>({ ...call, caller: true })],
  ['mcp_tool_use', fieldsOf<BetaMCPToolUseBlockParam>({ ...call, server_name: true })],
]);
const citationFields = fieldsOf<BetaTextCitationParam>({
  type: true,
  cited_text: true,
  document_index: true,
  document_title: true,
  start_char_index: true,
  end_char_index: true,
  start_page_number: true,
  end_page_number: true,
  start_block_index: true,
  end_block_index: true,
  search_result_index: true,
  encrypted_index: true,
  source: true,
  title: true,
  url: true,
});

function requestBlock(block: JsonObject): JsonObject {
  const allowed = blockFields.get(block.type);
  if (!allowed) return block;
  // Python's SDK writes a missing `caller` as null, which a request may not hold.
  const kept = onlyFields(
    block,
    (name) => allowed.has(name) && !(name === 'caller' && block.caller === null),
  );
  return mapList(kept, 'citations', (citation) => onlyFields(citation, (name) => citationFields.has(name)));
}

export function forRequest(message: JsonObject, isForMaker: boolean): JsonObject {
  const allowed = message.role === 'system' ? systemFields : messageFields;
  const kept = onlyFields(message, (name) => allowed.has(name));
  return isForMaker && message.role === 'assistant' ? mapList(kept, 'content', requestBlock) : kept;
}
