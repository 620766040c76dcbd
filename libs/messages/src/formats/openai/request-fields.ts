import type { JsonObject } from '../../content/json.js';
import { onlyFields } from '../codec/request-fields.js';

// Servers that speak Chat have fields of their own, so unknown ones are passed on. A message as Open WebUI saves it is
// the exception: it has dozens that are only the app's, and is known by the links of its tree.

const treeLink = /"(?:parentId|childrenIds)"/;
const chatFields = new Set([
  'role',
  'name',
  'content',
  'refusal',
  'audio',
  'tool_calls',
  'tool_call_id',
  'function_call',
  'cache_control',
  'reasoning_content',
  'reasoning_details',
  'extra_content',
]);

export function mayHaveRefusedFields(json: string): boolean {
  return treeLink.test(json);
}

export function forRequest(message: JsonObject): JsonObject {
  const isOpenWebUis = 'parentId' in message || 'childrenIds' in message;
  return isOpenWebUis ? onlyFields(message, (name) => chatFields.has(name)) : message;
}
