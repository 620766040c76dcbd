import { invalidField, type JsonObject } from '#contracts';
import { itemTypeOf, objectOf, parseJson, stringOf } from '#messages';
import { openai } from './openai.js';
import type { Provider, ServerState } from './provider.js';
import { ResponseReader } from './response-reader.js';

/** These items have no role of their own, but come from the app and set the model up. */
const settingTypes = new Set<unknown>(['additional_tools', 'configuration_update']);

function idIn(value: unknown, path: string): string | undefined {
  if (value == null || (typeof value === 'string' && value !== '')) return value ?? undefined;
  throw invalidField(path, 'expected an id.');
}

function serverStateOf({ background, conversation, previous_response_id: id }: JsonObject): ServerState {
  if (background === true) {
    throw invalidField(
      'background',
      'is not supported, since Turnlog would not see the reply. Use "stream": true for a long response.',
    );
  }
  return {
    previousResponseId: idIn(id, 'previous_response_id'),
    conversationId: idIn(objectOf(conversation).id ?? conversation, 'conversation'),
  };
}

export const responses: Provider = {
  format: 'openai-responses',
  operation: 'proxyResponses',
  upstream: openai.upstream,
  path: 'responses',
  messagesField: 'input',
  systemField: 'instructions',
  promptFields: ['text', 'prompt'],
  outputCapFields: ['max_output_tokens'],
  allowsPrefill: false,
  items: {
    stateFields: ['previous_response_id', 'conversation'],
    serverStateOf,
    referenceIn(json) {
      // A reference may leave its type out. Most other items need no parsing to tell.
      if (!json.includes('item_reference') && json.includes('"content"')) return undefined;
      const { type, role, id } = objectOf(parseJson(json));
      return type === 'item_reference' || (type == null && role == null) ? stringOf(id) : undefined;
    },
    kindOf(message) {
      const type = itemTypeOf(message);
      if (type === 'compaction_trigger') return 'command';
      if (type === 'compaction') return 'compaction';
      return settingTypes.has(type) ? 'setting' : undefined;
    },
  },
  readerFor: () => new ResponseReader(),
  errorBody: (failure) => openai.errorBody(failure),
  errorEvent(body) {
    // The documented event has these fields at its top. The SDKs look for them under `error`.
    const { code, message, param } = objectOf(body.error);
    return { name: 'error', data: { type: 'error', sequence_number: 0, code, message, param, ...body } };
  },
};
