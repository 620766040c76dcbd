import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

interface Call {
  readonly id: string;
  readonly name: string;
  readonly args: object;
}

export interface Step {
  readonly text?: string;
  readonly call?: Call | readonly Call[];
  /** Over Responses, the output begins with a compaction item in place of reasoning. */
  readonly compacts?: boolean;
  /** Refuses with this HTTP status. */
  readonly status?: number;
  /** `length` is the token limit. After its text, a stream that `hangs` stays open and one that `ends` names no reason. */
  readonly ending?: 'length' | 'hangs' | 'ends';
  /** Runs while the model "thinks". */
  readonly meanwhile?: () => Promise<unknown>;
}

/** A model on a loopback port that speaks Chat Completions and Responses, streaming or not. */
export class ChatModel {
  readonly requests: Record<string, any>[] = [];
  private readonly steps: Step[] = [];
  private readonly streams = new Set<ServerResponse>();
  private readonly server = createServer((request, response) => {
    void json(request).then((body) => this.answer(request.url ?? '', body as Record<string, any>, response));
  });

  static async start(): Promise<ChatModel> {
    const model = new ChatModel();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get baseUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** The fields with which a `ChatOpenAI` reaches it. */
  get forLangChain() {
    return { apiKey: 'none', maxRetries: 0, configuration: { baseURL: this.baseUrl } };
  }

  /** What the next calls get. After these, each gets "OK.". */
  next(...steps: Step[]): void {
    this.steps.splice(0, Infinity, ...steps);
  }

  /** Breaks the connections of the streams that hang. */
  drop(): void {
    for (const response of this.streams) response.destroy();
    this.streams.clear();
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async answer(path: string, body: Record<string, any>, response: ServerResponse): Promise<void> {
    const id = this.requests.push(body);
    const step = this.steps.shift() ?? { text: 'OK.' };
    await step.meanwhile?.();
    const { whole, opening, closing } = path.includes('/responses') ? responses(step, id) : chat(step, id);
    if (step.status !== undefined || !body.stream) {
      response.writeHead(step.status ?? 200, { 'content-type': 'application/json', 'retry-after-ms': '1' });
      response.end(JSON.stringify(step.status ? { error: { message: 'Scripted failure.' } } : whole));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const isCut = step.ending === 'hangs' || step.ending === 'ends';
    for (const event of isCut ? opening : [...opening, ...closing])
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    if (step.ending === 'hangs') this.streams.add(response);
    else response.end();
  }
}

function piecesOf(text: string | undefined): string[] {
  return text?.split(/(?= )/) ?? [];
}

function chat({ text, call, ending }: Step, id: number) {
  const head = { id: `chatcmpl-${id}`, model: 'gpt-4o', created: 1 };
  const finish_reason = ending === 'length' ? 'length' : call ? 'tool_calls' : 'stop';
  const tool_calls =
    call &&
    [call].flat().map(({ id: callId, name, args }, index) => ({
      index,
      id: callId,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
  const chunk = (delta: object, rest?: object) => ({ ...head, choices: [{ index: 0, delta, ...rest }] });
  return {
    whole: {
      ...head,
      choices: [
        { index: 0, message: { role: 'assistant', content: text ?? null, tool_calls }, finish_reason },
      ],
    },
    opening: piecesOf(text).map((content) => chunk({ role: 'assistant', content })),
    closing: [chunk({ role: 'assistant', tool_calls }), chunk({}, { finish_reason })],
  };
}

function responses({ text, call = [], ending, compacts }: Step, id: number) {
  const status = ending === 'length' ? 'incomplete' : 'completed';
  const output = [
    compacts && { type: 'compaction', id: `cmp_${id}`, encrypted_content: `compacted-${id}` },
    !compacts && {
      type: 'reasoning',
      id: `rs_${id}`,
      summary: [{ type: 'summary_text', text: 'Hm.' }],
      encrypted_content: `sealed-${id}`,
    },
    text && {
      type: 'message',
      id: `msg_${id}`,
      role: 'assistant',
      status,
      content: [{ type: 'output_text', text, annotations: [] }],
    },
    ...[call].flat().map(({ id: call_id, name, args }, index) => ({
      type: 'function_call',
      id: `fc_${id}_${index}`,
      call_id,
      name,
      arguments: JSON.stringify(args),
      status,
    })),
  ].filter(Boolean);
  const whole = {
    id: `resp_${id}`,
    status,
    output,
    usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
  };
  return {
    whole,
    opening: [
      { type: 'response.created', response: { id: whole.id } },
      ...piecesOf(text).map((delta) => ({ type: 'response.output_text.delta', item_id: `msg_${id}`, delta })),
    ],
    closing: [{ type: 'response.completed', response: whole }],
  };
}
