import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';
import { TurnlogError } from '#contracts';
import { serveFolder } from '../rest/serve-folder.js';

const built = join(createRequire(import.meta.url).resolve('turnlog/package.json'), '../dist/apps/console');

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses every assignment of text to `innerHTML` and its like.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const securityHeaders = {
  'content-security-policy': contentSecurityPolicy,
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/**
 * The page at / and its files under /assets. They hold no data, so they need no key.
 * Deep links live in the URL's fragment, so no other path has to fall back to the page.
 */
export function serveConsole(app: NestFastifyApplication): void {
  const fastify: FastifyInstance = app.getHttpAdapter().getInstance();
  fastify.register(async (scope) => {
    scope.addHook('onRequest', async (_request, reply) => void reply.headers(securityHeaders));
    scope.get('/', async (_request, reply) => {
      const page = await readPage();
      return reply.type('text/html; charset=utf-8').header('cache-control', 'no-cache').send(page);
    });
    // A file's name holds a hash of its content.
    serveFolder(scope, '/assets/', { root: join(built, 'assets'), immutable: true, maxAge: '1y' });
  });
}

function readPage(): Promise<Buffer> {
  return readFile(join(built, 'index.html')).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    throw new TurnlogError('not_found', 'The console has not been built. Run "npm run build".');
  });
}
