export type Format = 'openai' | 'anthropic';

/** What the scripted model says, in no particular format. */
export interface Said {
  readonly text?: string;
  readonly thinking?: string;
  /** What the usage of a response reports. */
  readonly reasoningTokens?: number;
  readonly refusal?: string;
  readonly calls?: readonly { id: string; name: string; input: object }[];
  readonly isCapped?: boolean;
  /** Items of a response, or blocks of an Anthropic reply, that go before the text. */
  readonly items?: readonly object[];
  readonly stopReason?: string;
  readonly id?: string;
}

const model = 'scripted-2026';
const piecesOf = (text = '') => text.match(/.{1,7}/gsu) ?? [];
export const signatureOf = (thinking: string) => `signed:${thinking}`;
export const eventOf = (data: { type?: string; [field: string]: unknown }) =>
  `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

const finishOf = ({ isCapped, calls }: Said) => (isCapped ? 'length' : calls ? 'tool_calls' : 'stop');
const stopOf = ({ isCapped, calls, stopReason }: Said) =>
  stopReason ?? (isCapped ? 'max_tokens' : calls ? 'tool_use' : 'end_turn');

/** The choices after the first say something else. */
function choicesOf(said: Said, { n = 1 }: { n?: number }): Said[] {
  return Array.from({ length: n }, (_, index) => (index === 0 ? said : { text: `Choice ${index}.` }));
}

function chatCompletion(said: Said, request: object) {
  const choices = choicesOf(said, request).map((choice, index) => ({
    index,
    finish_reason: finishOf(choice),
    message: {
      role: 'assistant',
      content: choice.text ?? null,
      refusal: choice.refusal ?? null,
      annotations: [],
      reasoning_content: choice.thinking,
      tool_calls: choice.calls?.map(({ id, name, input }) => ({
        id,
        type: 'function',
        function: { name, arguments: JSON.stringify(input) },
      })),
    },
  }));
  return { id: 'chatcmpl-1', object: 'chat.completion', model, choices, usage: { total_tokens: 9 } };
}

export const chunkOf = (delta: object, finish_reason: string | null = null, index = 0) =>
  eventOf({
    id: 'chatcmpl-1',
    object: 'chat.completion.chunk',
    model,
    choices: [{ index, delta, finish_reason }],
  });

function chatChunks(said: Said, request: any) {
  const chunks = choicesOf(said, request).flatMap((choice, index) => {
    const deltas = [
      { role: 'assistant', content: null },
      ...piecesOf(choice.thinking).map((reasoning_content) => ({ reasoning_content })),
      ...piecesOf(choice.text).map((content) => ({ content })),
      ...piecesOf(choice.refusal).map((refusal) => ({ refusal })),
      ...(choice.calls ?? []).flatMap(({ id, name, input }, at) => [
        { tool_calls: [{ index: at, id, type: 'function', function: { name, arguments: '' } }] },
        ...piecesOf(JSON.stringify(input)).map((piece) => ({
          tool_calls: [{ index: at, function: { arguments: piece } }],
        })),
      ]),
    ];
    return [...deltas.map((delta) => chunkOf(delta, null, index)), chunkOf({}, finishOf(choice), index)];
  });
  const usage = eventOf({ id: 'chatcmpl-1', model, choices: [], usage: { total_tokens: 9 } });
  return [...chunks, ...(request.stream_options?.include_usage ? [usage] : []), 'data: [DONE]\n\n'];
}

function anthropicMessage(said: Said) {
  const { thinking, text, calls = [], items = [] } = said;
  const content: any[] = [
    ...(thinking ? [{ type: 'thinking', thinking, signature: signatureOf(thinking) }] : []),
    ...items,
    ...(text ? [{ type: 'text', text }] : []),
    ...calls.map((call) => ({ type: 'tool_use', ...call })),
  ];
  const usage = { input_tokens: 5, output_tokens: 4 };
  return {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model,
    content,
    stop_reason: stopOf(said),
    usage,
  };
}

function blockEvents(block: any): [start: object, deltas: object[]] {
  if (block.type === 'text') {
    return [{ ...block, text: '' }, piecesOf(block.text).map((text) => ({ type: 'text_delta', text }))];
  }
  if (block.type.endsWith('tool_use')) {
    const pieces = piecesOf(JSON.stringify(block.input));
    return [
      { ...block, input: {} },
      pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ];
  }
  if (block.type !== 'thinking') return [block, []];
  const thoughts = piecesOf(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking }));
  const signature = { type: 'signature_delta', signature: block.signature };
  return [{ type: 'thinking', thinking: '', signature: '' }, [...thoughts, signature]];
}

function anthropicEvents(said: Said) {
  const { content, stop_reason, ...message } = anthropicMessage(said);
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'ping' },
    ...content
      .map(blockEvents)
      .flatMap(([content_block, deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 4 } },
    { type: 'message_stop' },
  ].map(eventOf);
}

export const wire = {
  openai: { whole: chatCompletion, events: chatChunks },
  anthropic: { whole: anthropicMessage, events: anthropicEvents },
} satisfies Record<Format, object>;
