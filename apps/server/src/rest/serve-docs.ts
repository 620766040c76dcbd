import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';
import { openApiDocument } from './openapi.js';
import { serveFolder } from './serve-folder.js';

const require = createRequire(import.meta.url);
const swaggerUi = dirname(require.resolve('swagger-ui-dist/package.json'));

/** Swagger UI at /docs, and its document at /docs-json and /openapi.json. */
export function serveDocs(app: NestFastifyApplication): void {
  const fastify: FastifyInstance = app.getHttpAdapter().getInstance();
  let document: object | undefined;
  for (const path of ['/docs-json', '/openapi.json'])
    fastify.get(path, () => (document ??= openApiDocument()));

  for (const [path, root] of Object.entries({ '/docs': '.', '/docs/': '..', '/docs/index.html': '..' }))
    fastify.get(path, (_request, reply) => reply.type('text/html; charset=utf-8').send(pageOf(root)));
  serveFolder(fastify, '/docs/', { root: swaggerUi });
}

/** `root` leads from the page to the server's root. Relative links also work under a reverse proxy's prefix. */
function pageOf(root: string): string {
  // With no `validatorUrl`, Swagger UI may send its document's URL to a public validator.
  const options = {
    url: `${root}/openapi.json`,
    dom_id: '#swagger-ui',
    deepLinking: true,
    validatorUrl: null,
  };
  return `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <title>Turnlog API</title>
  <link rel="icon" href="${root}/docs/favicon-32x32.png">
  <link rel="stylesheet" href="${root}/docs/index.css">
  <link rel="stylesheet" href="${root}/docs/swagger-ui.css">
  <div id="swagger-ui"></div>
  <script src="${root}/docs/swagger-ui-bundle.js"></script>
  <script>SwaggerUIBundle(${JSON.stringify(options)});</script>
</html>
`;
}
