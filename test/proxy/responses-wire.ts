import { eventOf, type Said } from './wire.js';

/** Cuts a text into the pieces that stream it. */
export type Splitter = (text: string) => string[];

let issued = 0;
export const newId = (prefix: string) => `${prefix}_${(++issued).toString(16).padStart(48, '0')}`;

export const outputText = (text: string) => ({ type: 'output_text', text, annotations: [], logprobs: [] });

function outputOf({ thinking, text, calls = [], items = [] }: Said, request: any): any[] {
  const isSealed = request.include?.includes('reasoning.encrypted_content');
  const reasoning = {
    type: 'reasoning',
    id: newId('rs'),
    summary: [{ type: 'summary_text', text: thinking }],
    ...(isSealed && { encrypted_content: Buffer.from(`sealed ${thinking}`).toString('base64') }),
  };
  const status = 'completed';
  return [
    ...(thinking ? [reasoning] : []),
    ...items,
    ...(text
      ? [{ type: 'message', id: newId('msg'), role: 'assistant', status, content: [outputText(text)] }]
      : []),
    ...calls.map(({ id, name, input }) => ({
      type: 'function_call',
      id: newId('fc'),
      call_id: id,
      name,
      arguments: JSON.stringify(input),
      status,
    })),
  ];
}

export function responseOf(said: Said, request: object) {
  return {
    id: said.id ?? newId('resp'),
    object: 'response',
    created_at: 1,
    model: 'scripted-2026',
    status: said.isCapped ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: said.isCapped ? { reason: 'max_output_tokens' } : null,
    output: outputOf(said, request),
    usage: {
      input_tokens: 5,
      output_tokens: 4,
      total_tokens: 9,
      output_tokens_details: { reasoning_tokens: said.reasoningTokens ?? 0 },
    },
  };
}

/** By the type of an item or a part: the field that streams, and the name of its events. */
const streamed: Record<string, [field: string, events: string]> = {
  function_call: ['arguments', 'function_call_arguments'],
  custom_tool_call: ['input', 'custom_tool_call_input'],
  mcp_call: ['arguments', 'mcp_call_arguments'],
  code_interpreter_call: ['code', 'code_interpreter_call_code'],
  output_text: ['text', 'output_text'],
  refusal: ['refusal', 'refusal'],
  reasoning_text: ['text', 'reasoning_text'],
  summary_text: ['text', 'reasoning_summary_text'],
};

function emptied(holder: any) {
  const [field] = streamed[holder.type] ?? [];
  return { ...holder, ...(field && { [field]: '' }), ...(holder.annotations && { annotations: [] }) };
}

function textEvents(holder: any, place: object, split: Splitter): object[] {
  if (!streamed[holder.type]) return [];
  const [field, name] = streamed[holder.type];
  return [
    ...split(holder[field]).map((delta) => ({ type: `response.${name}.delta`, ...place, delta })),
    ...(holder.annotations ?? []).map((annotation: object, annotation_index: number) => ({
      type: 'response.output_text.annotation.added',
      ...place,
      annotation_index,
      annotation,
    })),
    { type: `response.${name}.done`, ...place, [field]: holder[field] },
  ];
}

export function itemEvents(item: any, output_index: number, split: Splitter): any[] {
  const place = { item_id: item.id, output_index };
  const partEvents = (list: string, name: string) =>
    (item[list] ?? []).flatMap((part: object, index: number) => {
      const own = { ...place, [`${list}_index`]: index };
      return [
        { type: `response.${name}.added`, ...own, part: emptied(part) },
        ...textEvents(part, own, split),
        { type: `response.${name}.done`, ...own, part },
      ];
    });
  const begun = {
    ...emptied(item),
    ...(item.status && { status: 'in_progress' }),
    ...(item.content && { content: [] }),
    ...(item.summary && { summary: [] }),
  };
  return [
    { type: 'response.output_item.added', output_index, item: begun },
    ...partEvents('summary', 'reasoning_summary_part'),
    ...partEvents('content', 'content_part'),
    ...textEvents(item, place, split),
    { type: 'response.output_item.done', output_index, item },
  ];
}

/** All the events of a response, around those of its items. */
export function responseEvents(response: any, ofItems: object[]): any[] {
  const begun = { ...response, status: 'in_progress', output: [], usage: null };
  return [
    { type: 'response.created', response: begun },
    { type: 'response.in_progress', response: begun },
    ...ofItems,
    { type: `response.${response.status}`, response },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}

/** The Responses API of the scripted upstream. Like the real one, it remembers which items need which reasoning. */
export class ResponsesWire {
  private readonly reasoningOf = new Map<string, string>();

  whole = (said: Said, request: object) => {
    const response = responseOf(said, request);
    const [first, ...others] = response.output;
    if (first?.type === 'reasoning') for (const { id } of others) this.reasoningOf.set(id, first.id);
    return response;
  };

  events = (said: Said, request: object) => {
    const response = this.whole(said, request);
    const split = (text: string) => text.match(/.{1,16}/gsu) ?? [];
    const ofItems = response.output.flatMap((item, index) => itemEvents(item, index, split));
    return responseEvents(response, ofItems).map(eventOf);
  };

  /** Beside what the API refuses, this refuses all that would make it add a history that nobody has counted. */
  problemsOf(body: any): string[] {
    const problems = ['previous_response_id', 'conversation'].filter((name) => name in body);
    const ids = new Set<string>();
    for (const { type, id, role, encrypted_content: sealed } of body.input) {
      if (type === 'item_reference' || (!type && !role)) problems.push(`a reference to ${id}`);
      if (type === 'reasoning' && body.store === false && !sealed) problems.push(`${id} is not stored`);
      const reasoning = this.reasoningOf.get(id);
      if (reasoning && !ids.has(reasoning)) problems.push(`${id} without its reasoning`);
      if (id && ids.has(id)) problems.push(`${id} twice`);
      ids.add(id);
    }
    return problems;
  }
}
