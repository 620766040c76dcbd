import type { ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { problemOf, TurnlogError } from '#contracts';
import { LatestTurn, Locks, ReplyFinder } from '#memory';
import { type Outcome, type AuthorizedCall, Gateway } from '#service';
import { credentialsOf } from '../auth/credentials.js';
import { Config } from '../config/config.js';
import type { Failure, Provider } from '../providers/provider.js';
import { retryAfterSeconds } from '../rest/problem.js';
import { recordReply } from './history/record-reply.js';
import { recordRequest } from './history/record-request.js';
import type { HistoryAccess } from './history/stored-turns.js';
import { passThrough } from './pass-through.js';
import { Relay } from './relay.js';
import { readRequest } from './request/read-request.js';
import { type Route, routeOf } from './request/route.js';
import { upstreamRequest } from './upstream-request.js';
import { callUpstream, UpstreamError } from './upstream.js';

const keyNeeded = 'This server needs an API key. Send it in the header Turnlog-Key.';

/** Serves all under `/proxy`. A chat call stores the app's messages, sends a fitted prompt upstream and stores the reply. */
@Injectable()
export class ProxyRoutes implements OnModuleInit {
  /** By conversation. None is held while a model writes, but a retry after a disconnect waits for the partial reply. */
  private readonly locks = new Locks<string>();

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly gateway: Gateway,
    private readonly config: Config,
    private readonly latestTurn: LatestTurn,
    private readonly replies: ReplyFinder,
  ) {}

  onModuleInit(): void {
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    fastify.route({
      method: ['GET', 'POST', 'DELETE'],
      url: '/proxy/*',
      exposeHeadRoute: false,
      handler: (request, reply) => {
        const route = routeOf(request.method, request.url);
        return route ? this.serve(route, request, reply.hijack()) : reply.callNotFound();
      },
    });
  }

  private async serve(route: Route, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { headers, id: requestId } = request;
    const disconnect = new AbortController();
    reply.raw.once('close', () => reply.raw.writableFinished || disconnect.abort());
    // The answer's `X-Request-Id` comes from the provider, so Turnlog's has another name.
    reply.raw.setHeader('turnlog-request-id', requestId).setHeader('cache-control', 'no-store');

    // `Authorization` holds the provider's key, which is never taken for Turnlog's.
    const key = (headers['turnlog-key'] as string | undefined) || undefined;
    const call = {
      transport: 'proxy',
      credentials: { ...credentialsOf(headers), key },
      requestId,
      traceparent: headers.traceparent as string | undefined,
      signal: disconnect.signal,
    } as const;
    const operation = route.provider?.operation ?? 'proxyPassThrough';
    try {
      await this.gateway.runAsOneCall(operation, ['read', 'write'], call, (access) =>
        this.exchange(route, access, reply, disconnect.signal).catch((error: unknown): Outcome => {
          if (!(error instanceof UpstreamError) || disconnect.signal.aborted) throw error;
          sendFailure(route.errorsOf, reply.raw, {
            status: 502,
            code: 'upstream_error',
            detail: error.message,
          });
          return 'upstream_error';
        }),
      );
    } catch (error) {
      const problem = problemOf(error as TurnlogError);
      const detail = problem.code === 'unauthenticated' && key === undefined ? keyNeeded : problem.detail;
      sendFailure(route.errorsOf, reply.raw, { ...problem, detail });
    }
  }

  private async exchange(
    { upstream, path, provider, options }: Route,
    access: AuthorizedCall,
    { request: { raw: request }, raw: response }: FastifyReply,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { upstreams, limits } = this.config;
    const baseUrl = upstreams[upstream.variable];
    if (baseUrl === undefined) {
      throw new TurnlogError(
        'not_found',
        `This proxy has no upstream. Start Turnlog with ${upstream.variable}.`,
      );
    }
    const address = { upstream, baseUrl, path };
    const maxBytes = limits.requestBytes;
    if (!provider) return outcomeOf(await passThrough(address, request, response, { maxBytes, signal }));

    const asked = await readRequest(request, { provider, inUrl: options }, limits);
    const locked = <Result>(task: () => Promise<Result>): Promise<Result> =>
      this.locks.run(JSON.stringify([access.caller.tenant, asked.conversationId]), task);
    const recorded = await locked(() => recordRequest(this.historyOf(access), asked));
    response.setHeader('turnlog-receipt', recorded.prompt.receipt.receiptId ?? '');
    const answer = await callUpstream(address, request, upstreamRequest(request, recorded), signal);
    const relay = new Relay(answer, response, {
      reader: provider.readerFor(asked.fields, recorded.call.prefill?.json),
      record: (reply) => locked(() => recordReply(access, recorded, reply)),
      signal,
      maxBytes,
    });
    return outcomeOf(await relay.run());
  }

  private historyOf(access: AuthorizedCall): HistoryAccess {
    const { caller } = access;
    return {
      ...access,
      models: this.config.models,
      latestTurnEnd: (conversationId, count) =>
        this.latestTurn.end({ caller, request: { conversationId } }, count),
      findReply: (conversationId, id) => this.replies.bySourceId({ caller, request: { conversationId } }, id),
      findItems: (conversationId, ids) =>
        this.replies.byItemIds({ caller, request: { conversationId } }, ids),
    };
  }
}

function outcomeOf(isAnswered: boolean): Outcome {
  return isAnswered ? 'ok' : 'upstream_error';
}

/** In the provider's own shape, so that its SDK raises its usual error. */
function sendFailure(provider: Provider, response: ServerResponse, failure: Failure): void {
  if (response.destroyed || response.writableEnded) return;
  const body = provider.errorBody({ ...failure, detail: `Turnlog: ${failure.detail}` });
  if (response.headersSent) {
    const { name, data } = provider.errorEvent(body);
    const event = `${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
    // Closing without the final chunk tells the client that the stream is incomplete.
    response.write(event, () => response.socket?.destroySoon());
    return;
  }
  const retryAfter = retryAfterSeconds(failure);
  if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
  response
    .writeHead(failure.status, { 'content-type': 'application/json; charset=utf-8' })
    .end(JSON.stringify(body));
}
