import { defineConfig } from 'vite';

// One bundle from the sources: it runs faster than under the test runner, and a long run outlasts a rebuild.
export default defineConfig({
  logLevel: 'warn',
  ssr: { resolve: { conditions: ['turnlog-source', 'node'] } },
  build: { ssr: 'test/simulation/main.ts', outDir: 'node_modules/.cache/simulation', target: 'node20' },
});
