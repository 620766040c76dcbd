import { join } from 'node:path';
import { build } from 'vite';

/** A worker thread cannot load TypeScript. Under test, `#thread-entry` names this bundle of today's sources. */
export default async function buildThread() {
  await build({
    configFile: false,
    root: join(import.meta.dirname, '../..'),
    logLevel: 'warn',
    ssr: { resolve: { conditions: ['turnlog-source', 'node'] } },
    build: { ssr: 'libs/service/src/thread.ts', outDir: '.cache', emptyOutDir: false, target: 'node20' },
  });
}
