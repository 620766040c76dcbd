import type { JsonObject } from '../../content/json.js';
import { mapList, onlyFields } from '../codec/request-fields.js';

/**
 * What a response or the SDKs' `parse` adds to an item, and a request refuses. These are named, and not the fields that
 * are allowed, because OpenAI keeps adding types of items with fields that must go back.
 */
const outputFields = new Set(['parsed', 'parsed_arguments', 'created_by']);

function withoutOutputFields(value: JsonObject): JsonObject {
  return onlyFields(value, (name) => !outputFields.has(name));
}

export function forRequest(item: JsonObject): JsonObject {
  return mapList(
    mapList(withoutOutputFields(item), 'content', withoutOutputFields),
    'output',
    withoutOutputFields,
  );
}
