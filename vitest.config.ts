import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { SlowestFirst } from './test/support/slowest-first.js';
import { isSkippingForbidden } from './test/support/needs.js';
import { SkipReporter } from './test/support/skip-reporter.js';

const conditions = ['turnlog-source', 'node'];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ['{apps,libs}/*/src/**/*.spec.ts', 'test/**/*.spec.ts'],
    globalSetup: 'test/support/build-thread.ts',
    // Many tests wait for a lease, a timeout or the disk. The extra worker uses the core meanwhile.
    maxWorkers: availableParallelism() + 1,
    // Loading the server again for each file would take a fifth of the run.
    isolate: false,
    ...(isSkippingForbidden && { reporters: ['default', new SkipReporter()] }),
    sequence: { sequencer: SlowestFirst },
    restoreMocks: true,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
