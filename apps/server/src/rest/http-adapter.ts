import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyServerOptions } from 'fastify';
import { skipStep } from '#pacing';
import type { Config } from '../config/config.js';
import { requestIdOf } from '../monitoring/call-monitor.js';
import { refuseConnection, sendBadUrl } from './problem.js';

/** No body is parsed before its handler runs: a handler authorizes the caller, then calls `readBody`. */
export function httpAdapter({ tls }: Config): FastifyAdapter {
  const options: FastifyServerOptions = {
    // The limit on ids is applied to the decoded id, with an error that names it.
    routerOptions: { maxParamLength: Number.MAX_SAFE_INTEGER },
    genReqId: ({ headers }) => requestIdOf(headers['x-request-id']),
    frameworkErrors: (_error, _request, reply) => sendBadUrl(reply as FastifyReply),
    clientErrorHandler: refuseConnection,
    // A request that arrives on an open connection during a drain is served, and the connection then closed.
    return503OnClosing: false,
    forceCloseConnections: false,
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
  };
  const adapter: FastifyAdapter = new FastifyAdapter({ ...options, ...(tls && { https: tls }) } as never);
  const fastify = adapter.getInstance<FastifyInstance>();
  // Node accepts one connection in a tick. Without this, the nth waiting connection would wait for n steps of long work.
  fastify.server.on('connection', skipStep);
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _payload, done) => done(null));
  return adapter;
}

/** Stands in for Fastify's compilers, so that it does not load Ajv. The gateway checks requests with zod. */
function noSchemas(): never {
  throw new Error('A route cannot have a Fastify schema.');
}
