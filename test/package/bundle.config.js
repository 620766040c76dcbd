// Puts all of Turnlog into the app's own files, except the native SQLite module.
export default {
  logLevel: 'error',
  ssr: { noExternal: true, external: ['better-sqlite3'] },
  build: { ssr: 'use-threads.js', outDir: 'bundled', target: 'node20', minify: true },
};
