import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { openApiDocument } from './openapi.js';

/** Swagger UI at /docs, and its document at /docs-json and /openapi.json. */
export function serveDocs(app: NestFastifyApplication): void {
  let document: object | undefined;
  const documentOnce = (): OpenAPIObject => (document ??= openApiDocument()) as OpenAPIObject;
  SwaggerModule.setup('docs', app, documentOnce, {
    customSiteTitle: 'Turnlog API',
    raw: ['json'],
    // By default the page sends its document's URL to a public validator.
    swaggerOptions: { validatorUrl: null },
  });
  app.getHttpAdapter().getInstance().get('/openapi.json', documentOnce);
}
