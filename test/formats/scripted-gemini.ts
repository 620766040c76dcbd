import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { problemsOf } from '../../libs/messages/src/testing/index.js';

/** Gemini's `generateContent` on a loopback port. It refuses an invalid request, and answers others as it is told. */
export class ScriptedGemini {
  /** The bodies of the requests so far. */
  readonly requests: any[] = [];
  private readonly replies: object[][] = [];
  private readonly server = createServer((request, response) => void this.serve(request, response));

  /** It stops when the test ends. */
  static async start(): Promise<ScriptedGemini> {
    const gemini = new ScriptedGemini();
    await once(gemini.server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => gemini.server.close().closeAllConnections());
    return gemini;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The parts of the next reply. A stream sends each as a chunk. */
  willSay(...parts: object[]): void {
    this.replies.push(parts);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body: any = await json(request);
    this.requests.push(body);
    const [, model, method] = /models\/([^:]+):(\w+)/.exec(request.url!)!;
    const problems = problemsOf('gemini', { messages: body.contents, system: body.systemInstruction, model });
    if (problems.length > 0) {
      const error = { code: 400, status: 'INVALID_ARGUMENT', message: problems.join('; ') };
      response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
      return;
    }
    const parts = this.replies.shift() ?? [{ text: 'Fine.' }];
    const answer = (own: object[], finishReason?: string) =>
      JSON.stringify({
        candidates: [{ content: { role: 'model', parts: own }, finishReason, index: 0 }],
        usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 },
        modelVersion: model,
      });
    if (method === 'generateContent') {
      response.writeHead(200, { 'content-type': 'application/json' }).end(answer(parts, 'STOP'));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const part of parts)
      response.write(`data: ${answer([part], part === parts.at(-1) ? 'STOP' : undefined)}\n\n`);
    response.end();
  }
}
