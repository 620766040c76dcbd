import type { ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { problemOf, TurnlogError } from '#contracts';
import { LatestTurn, Locks } from '#memory';
import { credentialsOf } from '../auth/authenticator.js';
import { Config } from '../config/config.js';
import type { Outcome } from '../gateway/call-recorder.js';
import { type AuthorizedCall, Gateway } from '../gateway/gateway.js';
import type { Failure, Provider } from '../providers/provider.js';
import { providers } from '../providers/providers.js';
import { recordReply } from './history/record-reply.js';
import { recordRequest } from './history/record-request.js';
import type { HistoryAccess } from './history/stored-turns.js';
import { Relay } from './relay.js';
import { readCall } from './request/read-call.js';
import { upstreamRequest } from './upstream-request.js';
import { callUpstream, UpstreamError } from './upstream.js';

const keyNeeded = 'This server needs an API key. Send it in the header Turnlog-Key.';

/** A route for each provider. It stores the app's messages, sends a fitted prompt upstream and stores the reply. */
@Injectable()
export class ProxyRoutes implements OnModuleInit {
  /** By conversation. None is held while a model writes, but a retry after a disconnect waits for the partial reply. */
  private readonly locks = new Locks<string>();

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly gateway: Gateway,
    private readonly config: Config,
    private readonly latestTurn: LatestTurn,
  ) {}

  onModuleInit(): void {
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    for (const provider of providers) {
      fastify.post(provider.route, (request, reply) => this.serve(provider, request, reply.hijack()));
    }
  }

  private async serve(provider: Provider, request: FastifyRequest, reply: FastifyReply): Promise<void> {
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
    try {
      await this.gateway.runAsOneCall(provider.operation, ['read', 'write'], call, (access) =>
        this.exchange(provider, access, reply, disconnect.signal).catch((error: unknown): Outcome => {
          if (!(error instanceof UpstreamError) || disconnect.signal.aborted) throw error;
          sendFailure(provider, reply.raw, { status: 502, code: 'upstream_error', detail: error.message });
          return 'upstream_error';
        }),
      );
    } catch (error) {
      const problem = problemOf(error as TurnlogError);
      const detail = problem.code === 'unauthenticated' && key === undefined ? keyNeeded : problem.detail;
      sendFailure(provider, reply.raw, { ...problem, detail });
    }
  }

  private async exchange(
    provider: Provider,
    access: AuthorizedCall,
    { request, raw: response }: FastifyReply,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { upstreams, limits } = this.config;
    const baseUrl = upstreams[provider.variable];
    if (baseUrl === undefined) {
      throw new TurnlogError(
        'not_found',
        `This proxy has no upstream. Start Turnlog with ${provider.variable}.`,
      );
    }
    const call = await readCall(request.raw, provider, limits);
    const locked = <Result>(task: () => Promise<Result>): Promise<Result> =>
      this.locks.run(JSON.stringify([access.caller.tenant, call.conversationId]), task);

    const history: HistoryAccess = {
      ...access,
      models: this.config.models,
      latestTurnEnd: (conversationId, messageCount) =>
        this.latestTurn.end({ caller: access.caller, request: { conversationId } }, messageCount),
    };

    const recorded = await locked(() => recordRequest(history, call));
    response.setHeader('turnlog-receipt', recorded.prompt.receipt.receiptId ?? '');
    const sent = upstreamRequest(request.raw, call, recorded.prompt);
    const answer = await callUpstream({ provider, baseUrl }, request.raw, sent, signal);
    const relay = new Relay(answer, response, {
      reader: provider.readerFor(call.fields, call.prefill?.json),
      record: (reply) => locked(() => recordReply(access, call, recorded, reply)),
      signal,
      maxBytes: limits.requestBytes,
    });
    return (await relay.run()) ? 'ok' : 'upstream_error';
  }
}

/** In the provider's own shape, so that its SDK raises its usual error. */
function sendFailure(provider: Provider, response: ServerResponse, failure: Failure): void {
  if (response.destroyed || response.writableEnded) return;
  const body = JSON.stringify(provider.errorBody({ ...failure, detail: `Turnlog: ${failure.detail}` }));
  if (response.headersSent) {
    // Closing without the final chunk tells the client that the stream is incomplete.
    response.write(`${provider.errorEvent}data: ${body}\n\n`, () => response.socket?.destroySoon());
    return;
  }
  if (failure.code === 'rate_limited' || failure.code === 'store_unavailable') {
    response.setHeader('retry-after', Math.ceil((failure.retryAfterMs ?? 1000) / 1000));
  }
  response.writeHead(failure.status, { 'content-type': 'application/json; charset=utf-8' }).end(body);
}
