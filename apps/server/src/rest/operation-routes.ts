import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import {
  fillPath,
  JsonStream,
  type Operation,
  operationList,
  type OperationName,
  operations,
  streamTypes,
  takesBody,
  TurnlogError,
  writeJson,
} from '#contracts';
import { Gateway } from '#service';
import { credentialsOf } from '../auth/credentials.js';
import { Config } from '../config/config.js';
import { sendProblem } from './problem.js';
import { readJsonBody, readLines } from './read-body.js';
import { requestReader } from './request-fields.js';
import { abortStream, sendEvents, sendJson, sendLines } from './send-stream.js';

type Handler = (request: FastifyRequest, reply: FastifyReply) => Promise<unknown>;

/** A request for one of these lists that accepts server-sent events gets the stream instead. */
const followers: Partial<Record<OperationName, OperationName>> = {
  listEvents: 'followEvents',
  listTenantEvents: 'followTenantEvents',
};

/** A route for each row of the table of operations. */
@Injectable()
export class OperationRoutes implements OnModuleInit {
  constructor(
    private readonly http: HttpAdapterHost,
    private readonly gateway: Gateway,
    private readonly config: Config,
  ) {}

  onModuleInit(): void {
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    for (const [name, operation] of operationList) {
      const url = fillPath(operation, (field) => `:${field}`);
      const handler = followers[name] ? this.listOrFollow(name, followers[name]) : this.handlerFor(name);
      fastify.route({ method: operation.method, url, handler, exposeHeadRoute: false });
    }
  }

  private listOrFollow(listing: OperationName, following: OperationName): Handler {
    const [list, follow] = [this.handlerFor(listing), this.handlerFor(following)];
    return (request, reply) =>
      (request.headers.accept?.includes(streamTypes.events) ? follow : list)(request, reply);
  }

  private handlerFor(name: OperationName): Handler {
    const { limits, heartbeatMs } = this.config;
    const operation: Operation = operations[name];
    const readFields = requestReader(operation);
    const [hasBody, isLong] = [takesBody(operation), mayRunLong(operation)];

    return async (request, reply) => {
      const { raw, headers } = request;
      const signal = isLong ? disconnectSignal(reply) : undefined;
      try {
        const answer: unknown = await this.gateway.call(
          name,
          async () => readFields(request, hasBody ? await readJsonBody(raw, limits) : {}),
          {
            transport: 'rest',
            credentials: credentialsOf(headers),
            requestId: request.id,
            traceparent: headers.traceparent as string | undefined,
            signal,
            acceptsJsonStream: isLong,
            lines: operation.takesLines && readLines(raw, limits.requestBytes),
          },
        );
        if (signal && operation.streams === 'lines') await sendLines(reply, answer as never, signal);
        else if (signal && operation.streams) await sendEvents(reply, answer as never, signal, heartbeatMs);
        else if (signal && answer instanceof JsonStream) await sendJson(reply, answer, signal);
        else sendAnswer(reply, answer);
      } catch (error) {
        if (reply.raw.headersSent) abortStream(reply);
        else if (error instanceof TurnlogError) sendProblem(reply, error);
        else throw error;
      }
      return reply;
    };
  }
}

function sendAnswer(reply: FastifyReply, answer: unknown): void {
  reply.headers({
    'content-type': 'application/json; charset=utf-8',
    // A copy in a browser's cache would outlive an erasure.
    'cache-control': 'no-store',
    'x-request-id': reply.request.id,
  });
  reply.send(writeJson(answer));
}

/** Only these operations get an abort signal, because making one would measurably slow an append. */
function mayRunLong({ streams, takesLines, scope, request }: Operation): boolean {
  const waitsOrIsLarge = 'wait' in request.shape || 'split' in request.shape;
  return streams !== undefined || takesLines === true || scope === 'repair' || waitsOrIsLarge;
}

function disconnectSignal({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  raw.once('close', () => controller.abort());
  return controller.signal;
}
