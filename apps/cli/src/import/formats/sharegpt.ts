import { z } from 'zod';
import { invalidField, type JsonObject, writeJson } from '#contracts';
import { tryParseJson } from '../../terminal/text.js';
import { type Call, callMessage, resultMessage } from './chat-calls.js';
import type { History } from './history.js';
import { isObject, optionalId, optionalText, parseRecord } from './record-fields.js';

const speakers = {
  user: ['human', 'user'],
  assistant: ['gpt', 'assistant', 'chatgpt', 'bing', 'bard', 'model', 'bot'],
  system: ['system'],
  call: ['function_call', 'tool_call'],
  result: ['observation', 'tool', 'function', 'function_response'],
};
const roles = new Map(Object.entries(speakers).flatMap(([role, names]) => names.map((name) => [name, role])));

const conversationSchema = z.object({
  id: optionalId,
  system: optionalText,
  tools: z.unknown().optional(),
  conversations: z.array(z.object({ from: z.string().trim().toLowerCase(), value: z.string() })),
});

export function readShareGpt(record: JsonObject): History {
  const { id, system, tools, conversations: entries } = parseRecord(conversationSchema, record);
  const messages: JsonObject[] = system ? [{ role: 'system', content: system }] : [];
  let openCalls: Call[] = [];
  const call = (calls: Omit<Call, 'id'>[]): void => {
    openCalls = calls.map((made, index) => ({ id: `call_${messages.length + 1}_${index + 1}`, ...made }));
    messages.push(callMessage(openCalls));
  };

  for (const [index, { from, value }] of entries.entries()) {
    const role = roles.get(from);
    if (role === undefined) {
      const known = [...roles.keys()].join(', ');
      throw invalidField(`conversations[${index}].from`, `"${from}" is none of ${known}.`);
    }
    if (role === 'call') call(callsIn(value));
    else if (role === 'result') {
      // Some sets write the call inside the reply's text, but a result needs a call of its own to answer.
      if (openCalls.length === 0) call([{ name: 'tool', arguments: '{}' }]);
      for (const result of resultsIn(value, openCalls.length)) {
        messages.push(resultMessage(openCalls.shift()?.id ?? '', result));
      }
    } else {
      openCalls = [];
      messages.push({ role, content: value });
    }
  }
  return {
    conversationId: id,
    metadata: { source: 'sharegpt', tools: tools || undefined },
    format: 'openai',
    messages: messages.map((message) => ({ message })),
  };
}

function callsIn(value: string): Omit<Call, 'id'>[] {
  const calls = [tryParseJson(value)].flat();
  if (calls.length === 0 || !calls.every(isObject) || calls.some(({ name }) => typeof name !== 'string')) {
    return [{ name: 'tool', arguments: JSON.stringify({ input: value }) }];
  }
  return calls.map(({ name, arguments: given, parameters }) => ({
    name: String(name),
    arguments: typeof given === 'string' ? given : writeJson(given ?? parameters ?? {}),
  }));
}

/** Parallel calls are answered by one list, or by an observation each. */
function resultsIn(value: string, callCount: number): string[] {
  const results = callCount > 1 ? tryParseJson(value) : undefined;
  if (!Array.isArray(results) || results.length !== callCount) return [value];
  return results.map((result) => (typeof result === 'string' ? result : writeJson(result)));
}
