import type { Reporter, TestModule } from 'vitest/node';

/** Files that measure figures for the manual. They take minutes, and run only when asked to. */
const mayBeSkipped = ['test/summaries/figures.spec.ts', 'libs/summarizer/src/memories/figures.spec.ts'];

/** Fails the run for any other skipped test, also one that does not skip through `lacks`. */
export class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const skipped = modules
      .filter(({ relativeModuleId }) => !mayBeSkipped.includes(relativeModuleId))
      .flatMap((module) => [...module.children.allTests('skipped')])
      .map(({ module, fullName }) => `  ${module.relativeModuleId} > ${fullName}\n`);
    if (skipped.length === 0) return;
    process.stderr.write(`TURNLOG_TEST_NO_SKIPS is set, but these tests were skipped:\n${skipped.join('')}`);
    process.exitCode = 1;
  }
}
