import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  // Relative, so that the page also works behind a proxy that adds a path.
  base: './',
  resolve: { conditions: ['turnlog-source', ...defaultClientConditions] },
  build: {
    outDir: '../../dist/apps/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: 'assets/licenses.md' },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { '/v1': { target: process.env.TURNLOG_URL ?? 'http://127.0.0.1:4780' } } },
});
