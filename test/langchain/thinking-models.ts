import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

type Json = Record<string, any>;

/** A reply, whole and as a stream's events. */
interface Reply {
  readonly whole: Json;
  readonly events: Json[];
}

/** What a model writes in its `step`th reply: a signed thought, then two calls or an answer. */
interface Script {
  readonly step: number;
  readonly thought: string;
  readonly signature: string;
  readonly calls: { id: string; name: string; args: object }[];
  readonly text: string | undefined;
}

/** Thinking models on one loopback port, in the APIs of Anthropic, Gemini, Responses and Chat Completions. */
export class ThinkingModels {
  readonly requests: Json[] = [];
  private readonly server = createServer((request, response) => {
    void json(request).then((parsed) => {
      const [body, path] = [parsed as Json, request.url ?? ''];
      const { whole, events } = writerFor(path)(scriptOf(this.requests.push(body)), body);
      const streams = body.stream ?? path.includes('stream');
      response.writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json' });
      const lines = events.map(
        (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
      );
      response.end(streams ? lines.join('') : JSON.stringify(whole));
    });
  });

  static async start(): Promise<ThinkingModels> {
    const models = new ThinkingModels();
    await once(models.server.listen(0, '127.0.0.1'), 'listening');
    return models;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }
}

function scriptOf(step: number): Script {
  const cities = step === 1 ? ['Oslo', 'Bergen'] : [];
  const calls = cities.map((city) => ({ id: `call_${city}`, name: 'weather', args: { city } }));
  return {
    step,
    thought: `Thought ${step}.`,
    signature: `signed${step}`,
    calls,
    text: step === 1 ? undefined : 'It rains.',
  };
}

function writerFor(path: string): (script: Script, request: Json) => Reply {
  if (path.includes('/messages')) return anthropic;
  if (path.includes('/responses')) return responses;
  return path.includes('/chat/completions') ? chat : gemini;
}

function anthropic({ step, thought, signature, calls, text }: Script, { model }: Json): Reply {
  // Each block whole, as it opens, and its deltas.
  const blocks: [Json, Json, Json[]][] = [
    [
      { type: 'thinking', thinking: thought, signature },
      { thinking: '', signature: '' },
      [
        { type: 'thinking_delta', thinking: thought },
        { type: 'signature_delta', signature },
      ],
    ],
    [{ type: 'redacted_thinking', data: `hidden${step}` }, {}, []],
  ];
  if (text) blocks.push([{ type: 'text', text }, { text: '' }, [{ type: 'text_delta', text }]]);
  for (const { id, name, args } of calls)
    blocks.push([
      { type: 'tool_use', id, name, input: args },
      { input: {} },
      [{ type: 'input_json_delta', partial_json: JSON.stringify(args) }],
    ]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${step}`, type: 'message', role: 'assistant', model, usage };
  const stop_reason = text ? 'end_turn' : 'tool_use';
  return {
    whole: { ...message, content: blocks.map(([block]) => block), stop_reason },
    events: [
      { type: 'message_start', message: { ...message, content: [] } },
      ...blocks.flatMap(([block, opening, deltas], index) => [
        { type: 'content_block_start', index, content_block: { ...block, ...opening } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ],
  };
}

/** Gemini signs the first call of a reply, or else its last part, which in a stream is an empty text. */
function gemini({ thought, signature: thoughtSignature, calls, text }: Script): Reply {
  const thinking = { text: thought, thought: true };
  const called = calls.map(({ name, args }, index) => ({
    functionCall: { name, args },
    ...(index === 0 && { thoughtSignature }),
  }));
  const chunk = (parts: Json[], finishReason?: string) => ({
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason }],
  });
  const streamed = text
    ? [chunk([{ text }]), chunk([{ text: '', thoughtSignature }], 'STOP')]
    : [chunk(called, 'STOP')];
  return {
    whole: chunk([thinking, ...(text ? [{ text, thoughtSignature }] : called)], 'STOP'),
    events: [chunk([thinking]), ...streamed],
  };
}

function responses({ step, thought, signature, calls, text }: Script, { model }: Json): Reply {
  const status = 'completed';
  const output: Json[] = [
    {
      type: 'reasoning',
      id: `rs_${step}`,
      summary: [{ type: 'summary_text', text: thought }],
      encrypted_content: signature,
    },
    ...calls.map(({ id, name, args }) => ({
      type: 'function_call',
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    })),
  ];
  if (text) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const search = {
      type: 'web_search_call',
      id: `ws_${step}`,
      status,
      action: { type: 'search', query: 'rain' },
    };
    output.push(search, {
      type: 'message',
      id: `msg_${step}`,
      role: 'assistant',
      status,
      phase: 'final_answer',
      content,
    });
  }
  const whole = { id: `resp_${step}`, object: 'response', model, status, output };
  return {
    whole,
    events: [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [] } },
      ...output.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item: { ...item, content: [] } },
        ...(item.content
          ? [{ type: 'response.output_text.delta', output_index, content_index: 0, delta: text }]
          : []),
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: 'response.completed', response: whole },
    ],
  };
}

/** DeepSeek gives its thought, and Gemini its signature. */
function chat({ step, thought, signature, calls, text }: Script, { model }: Json): Reply {
  const isGemini = model.includes('gemini');
  const thinking = isGemini ? {} : { reasoning_content: thought };
  const called = calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
    ...(isGemini && index === 0 && { extra_content: { google: { thought_signature: signature } } }),
  }));
  const said = text ? { content: text } : { tool_calls: called };
  const finish_reason = text ? 'stop' : 'tool_calls';
  const answer = (choice: Json) => ({ id: `chatcmpl-${step}`, model, choices: [{ index: 0, ...choice }] });
  return {
    whole: answer({ message: { role: 'assistant', content: null, ...thinking, ...said }, finish_reason }),
    events: [
      answer({ delta: { role: 'assistant', ...thinking } }),
      answer({ delta: said }),
      answer({ delta: {}, finish_reason }),
    ],
  };
}
