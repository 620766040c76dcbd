import { defineConfig } from 'vitest/config';

const conditions = ['turnlog-source', 'node'];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ['{apps,libs}/*/src/**/*.spec.ts', 'test/**/*.spec.ts'],
    // The default leaves a core free, which halves the speed of a machine with two.
    maxWorkers: '100%',
    // Loading the server again for each file would take a fifth of the run.
    isolate: false,
    restoreMocks: true,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
