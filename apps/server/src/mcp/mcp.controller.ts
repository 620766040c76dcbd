import { createRequire } from 'node:module';
import { Controller, Delete, Get, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AgentTools, type ToolBackend } from '#client';
import { operationList, readJson } from '#contracts';
import { requireScope } from '#memory';
import { Gateway, type GatewayCall } from '#service';
import { credentialsOf } from '../auth/credentials.js';
import { Config } from '../config/config.js';
import { readBody } from '../rest/read-body.js';
import { toolOptionsOf } from './tool-options.js';

const { version } = createRequire(import.meta.url)('turnlog/package.json') as { version: string };

/** No tool takes more than a few thousand characters. */
const maxBodyBytes = 1024 * 1024;

/** Streamable HTTP with no sessions: each request has a server of its own, so any instance can answer it. */
@Controller('mcp')
export class McpController {
  constructor(
    private readonly gateway: Gateway,
    private readonly config: Config,
  ) {}

  @Post()
  async post(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const call = await this.authorize(request);
    const options = { ...toolOptionsOf(request.query), scopes: call.caller.scopes };
    const tools = new AgentTools(this.backendFor(call), options);
    const { requestBytes, jsonDepth } = this.config.limits;
    const parsedBody = readJson(await readBody(request.raw, Math.min(maxBodyBytes, requestBytes)), jsonDepth);

    // Loaded at first use, which spares every other server the time and the memory.
    const [{ McpServer }, { WebStandardStreamableHTTPServerTransport: Transport }] = await Promise.all([
      import('@modelcontextprotocol/sdk/server/mcp.js'),
      import('@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'),
    ]);
    const server = new McpServer({ name: 'turnlog', version });
    tools.addTo(server);
    const transport = new Transport({ enableJsonResponse: true });
    await server.connect(transport);
    reply.raw.once('close', () => void server.close());
    const answer = await transport.handleRequest(webRequestOf(request), { parsedBody });
    const headers = { 'cache-control': 'no-store', 'x-request-id': request.id };
    reply.code(answer.status).headers({ ...Object.fromEntries(answer.headers), ...headers });
    await reply.send(answer.body ? await answer.text() : undefined);
  }

  /** The protocol's way to say that there is no stream of notifications. */
  @Get()
  async get(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    await this.authorize(request);
    const error = { code: -32000, message: 'This server has no sessions or streams. Use POST.' };
    await reply.code(405).header('allow', 'POST').send({ jsonrpc: '2.0', id: null, error });
  }

  @Delete()
  delete(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.get(request, reply);
  }

  private async authorize({
    headers,
    id,
  }: FastifyRequest): Promise<Extract<GatewayCall, { caller: unknown }>> {
    const traceparent = headers.traceparent as string | undefined;
    const origin = { transport: 'mcp', requestId: id, traceparent } as const;
    const caller = await this.gateway.authenticate(credentialsOf(headers), origin);
    requireScope(caller, 'read');
    return { ...origin, caller };
  }

  private backendFor(call: GatewayCall): ToolBackend {
    const methods = operationList.map(([name]) => [
      name,
      (fields: Record<string, unknown>) => this.gateway.call(name, fields, call),
    ]);
    return Object.fromEntries(methods) as ToolBackend;
  }
}

/** Only what the transport reads. It needs an absolute URL, but makes no use of it. */
function webRequestOf({ headers }: FastifyRequest): Request {
  const read = ['accept', 'content-type', 'mcp-protocol-version'].flatMap((name): [string, string][] =>
    headers[name] === undefined ? [] : [[name, String(headers[name])]],
  );
  return new Request('http://localhost/mcp', { method: 'POST', headers: read });
}
