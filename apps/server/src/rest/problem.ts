import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Injectable } from '@nestjs/common';
import type { FastifyError, FastifyReply } from 'fastify';
import { invalidField, problemOf, TurnlogError } from '#contracts';
import { CallRecorder } from '#service';
import { upstreams } from '../providers/providers.js';

export const problemType = 'application/problem+json';

/** The providers' SDKs show only `error.message`, and nothing of a problem. */
const noProxyRoute = {
  code: 'not_found',
  message: `Turnlog: the proxy has only ${upstreams.map(({ routeHint }) => routeHint).join(', and ')}. It passes a few other calls through.`,
};

export function sendProblem(reply: FastifyReply, error: TurnlogError): void {
  const missesProxy = error.code === 'not_found' && reply.request.url.startsWith('/proxy/');
  const problem = { ...problemOf(error), ...(missesProxy && { error: noProxyRoute }) };
  if (error.code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  const retryAfter = retryAfterSeconds(problem);
  if (retryAfter !== undefined) reply.header('retry-after', retryAfter);
  reply.header('x-request-id', reply.request.id);
  reply.code(problem.status).type(problemType).send(JSON.stringify(problem));
}

/** The value of `Retry-After`, for a failure that passes by itself. */
export function retryAfterSeconds({
  code,
  retryAfterMs = 1000,
}: {
  code: string;
  retryAfterMs?: number;
}): number | undefined {
  return code === 'store_unavailable' || code === 'rate_limited' ? Math.ceil(retryAfterMs / 1000) : undefined;
}

/** The router's own message quotes the URL, so it is not passed on. */
export function sendBadUrl(reply: FastifyReply): void {
  sendProblem(
    reply,
    invalidField('url', 'is not valid percent-encoded UTF-8. Write a "%" in an id as "%25".'),
  );
}

/** For a request that Node could not parse, and so has no reply. */
export function refuseConnection({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  if (code === 'ECONNRESET' || !socket.writable) return void socket.destroy();
  const problem = problemOf(
    code === 'HPE_HEADER_OVERFLOW'
      ? new TurnlogError('too_large', 'The URL and the headers are over 16 KiB. Shorten them.')
      : new TurnlogError('invalid_request', `This is not a whole, valid HTTP/1.1 request (${code}).`),
  );
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
    `content-type: ${problemType}`,
    `content-length: ${Buffer.byteLength(body)}`,
    'connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}

/** Gives the errors of controllers, of Nest and of Fastify the same form as those of operations. */
@Catch()
@Injectable()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly recorder: CallRecorder) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const known = error instanceof TurnlogError ? error : this.record(error, reply.request.id);
    if (reply.raw.headersSent) reply.raw.destroy();
    else sendProblem(reply, known);
  }

  private record(error: unknown, requestId: string): TurnlogError {
    const record = this.recorder.begin('none', { transport: 'rest', requestId });
    return record.fail(refusalOf(error) ?? error);
  }
}

function refusalOf(error: unknown): TurnlogError | undefined {
  const status = error instanceof HttpException ? error.getStatus() : (error as FastifyError).statusCode;
  if (status === undefined || status >= 500) return undefined;
  if (status === 404) {
    const detail = 'No route has this method and path. See /docs, and write a "/" in an id as "%2F".';
    return new TurnlogError('not_found', detail);
  }
  if (status === 415) return invalidField('Content-Type', 'is malformed. Send application/json.');
  return new TurnlogError('invalid_request', `The request was refused: ${STATUS_CODES[status]}.`);
}
