import type { SendOptions } from '@fastify/send';
import type { FastifyInstance } from 'fastify';

/** Serves the files of the folder `root` under `prefix`, which ends with a slash. */
export function serveFolder(
  fastify: FastifyInstance,
  prefix: string,
  options: SendOptions & { root: string },
): void {
  fastify.get<{ Params: { '*': string } }>(`${prefix}*`, async (request, reply) => {
    // Loaded at first use: many servers are never opened in a browser.
    const { send } = await import('@fastify/send');
    const sent = await send(request.raw, encodeURI(request.params['*']), { index: false, ...options });
    if (sent.type === 'file') return reply.code(sent.statusCode).headers(sent.headers).send(sent.stream);
    if (sent.type === 'directory' || sent.statusCode === 404) return reply.callNotFound();
    throw Object.assign(sent.metadata.error, { statusCode: sent.statusCode });
  });
}
